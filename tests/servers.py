"""A real SMTP server and a webhook, both on loopback."""

import email
import email.policy
import json
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import trustme
from aiosmtpd.controller import Controller


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


class Mailbox:
    def __init__(self):
        self.mails, self.refusals = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        if self.refusals.get(address) == "hang up":
            server.transport.abort()
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.mails.append((*envelope.rcpt_tos, parsed(envelope.content)))
        return "250 OK"

    def take(self):
        mails, self.mails = self.mails, []
        assert len(dict(mails)) == len(mails)
        return dict(mails)


@contextmanager
def mail_server(ca_file, port, security="starttls", **options):
    """Yields its mailbox."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    starttls = {"tls_context": context, "require_starttls": True}
    options = ({"ssl_context": context} if security == "tls" else starttls) | options
    controller = Controller(Mailbox(), "127.0.0.1", port, **options)
    controller.start()
    try:
        yield controller.handler
    finally:
        controller.stop()


def mail_settings(port, security="starttls", more='ca_file = "ca.pem"'):
    return (
        f'[mail]\nhost = "127.0.0.1"\nport = {port}\nsecurity = "{security}"\n{more}\n'
        'sender = "Chairs <chairs@example.org>"\n'
    )


class Webhook(HTTPServer):
    """Keeps what is posted, and answers with `status`."""

    def __init__(self):
        self.posts, self.status = [], 200

        class Handler(BaseHTTPRequestHandler):
            def do_POST(handler):
                body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
                self.posts += [body] * (self.status == 200)
                handler.send_response(self.status)
                handler.end_headers()

            def log_message(handler, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/a-planted-secret"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
