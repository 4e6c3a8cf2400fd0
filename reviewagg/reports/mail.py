"""Makes messages, and sends them over SMTP with TLS."""

import hashlib
import re
import smtplib
import ssl
from contextlib import suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate

from reviewagg.errors import InputError, ReviewaggError, first_line
from reviewagg.settings import Credentials, MailSettings

_ADDRESS = re.compile(r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w.-]+", re.A)
_BREAKS_IN_A_ROW = 5
_TYPES = {"zip": ("application", "zip"), "html": ("text", "html")}


class Refused(Exception):
    """One message was not taken. Others may be."""

    def __init__(self, cause: str, *, for_now: bool = False) -> None:
        super().__init__(cause)
        self.for_now = for_now


def message(
    sender: str,
    to: str,
    subject: str,
    body: str,
    attachment: tuple[str, bytes] | None,
    identity: str,
) -> EmailMessage:
    """Messages of one `identity` share their id, so that a mailbox can drop a repeat."""
    mail = EmailMessage()
    mail["From"], mail["To"] = sender, _address(to)
    # A header's reader would decode "=?...?=", and find line breaks in it.
    mail["Subject"] = " ".join(subject.replace("=?", "= ?").split())
    mail["Date"], mail["Auto-Submitted"] = formatdate(usegmt=True), "auto-generated"
    domain = mail["From"].addresses[0].domain
    mail["Message-ID"] = f"<{hashlib.sha256(identity.encode()).hexdigest()[:32]}@{domain}>"
    mail.set_content(body, cte="quoted-printable")
    if attachment:
        name, data = attachment
        maintype, subtype = _TYPES[name.rpartition(".")[2]]
        mail.add_attachment(data, maintype, subtype, filename=name)
    return mail


def _address(text: str) -> Address:
    user, _, domain = text.rpartition("@")
    with suppress(UnicodeError):
        domain = domain.encode("idna").decode()
    if not _ADDRESS.fullmatch(f"{user}@{domain}"):
        raise Refused("it is not one plain address" if text else "no address is known")
    return Address(username=user, domain=domain)


class Mailer:
    """Connects for each message, since a server may hang up after any."""

    def __init__(self, settings: MailSettings) -> None:
        self._settings, self._breaks = settings, 0
        try:
            self._context = ssl.create_default_context(cafile=settings.ca_file)
        except OSError as error:
            raise InputError(
                f"Cannot read {settings.ca_file} ({first_line(error)}); correct `mail.ca_file`."
            ) from error

    def send(self, mail: EmailMessage) -> None:
        server, is_ready = None, False
        try:
            server = self._connect()
            self._secure(server)
            is_ready = True
            server.send_message(mail)
            self._breaks = 0
        except smtplib.SMTPRecipientsRefused as error:
            raise _refused(*next(iter(error.recipients.values()))) from error
        except (smtplib.SMTPDataError, smtplib.SMTPSenderRefused) as error:
            if isinstance(error, smtplib.SMTPSenderRefused) and error.smtp_code != 552:  # Too big.
                raise self._unusable(error) from error
            raise _refused(error.smtp_code, error.smtp_error) from error
        except (OSError, UnicodeError) as error:
            self._breaks += 1
            if is_ready and self._breaks < _BREAKS_IN_A_ROW:
                raise Refused(f"the server broke off: {first_line(error)}", for_now=True) from error
            raise self._unusable(error) from error
        finally:
            # The message is sent by now, whatever becomes of the farewell.
            if server:
                with suppress(OSError):
                    server.quit()
                server.close()

    def check(self) -> None:
        """Connects and logs in, and sends nothing."""
        try:
            with self._connect() as server:
                self._secure(server)
        except (OSError, UnicodeError) as error:
            raise self._unusable(error) from error

    def _connect(self) -> smtplib.SMTP:
        mail = self._settings
        if mail.security == "tls":
            port = mail.port or smtplib.SMTP_SSL_PORT
            return smtplib.SMTP_SSL(mail.host, port, timeout=mail.timeout, context=self._context)
        return smtplib.SMTP(mail.host, mail.port or 587, timeout=mail.timeout)

    def _secure(self, server: smtplib.SMTP) -> None:
        if self._settings.security == "starttls":
            server.starttls(context=self._context)
        login = Credentials()
        if login.smtp_username and login.smtp_password:
            server.login(
                *(s.get_secret_value() for s in (login.smtp_username, login.smtp_password))
            )

    def _unusable(self, error: Exception) -> ReviewaggError:
        return ReviewaggError(
            f"The mail server {self._settings.host} cannot be used ({first_line(error)}); "
            "check it and the `mail` settings, then run `deliver` again."
        )


def _refused(code: int, answer: bytes | str) -> Refused:
    text = answer if isinstance(answer, str) else answer.decode(errors="replace")
    return Refused(f"the server answered {code} {text}", for_now=code < 500)
