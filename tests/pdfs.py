"""An invented paper, set as a PDF."""

import io

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

TITLE = "Pruning Recurrent Networks for Speech Recognition"
SECTIONS = {
    "Abstract": "We propose a sparse gating network (SGN) for speech recognition. The SGN prunes "
    "the hidden units of a recurrent neural network during training, and needs no second pass "
    "over the data. On the TIMIT corpus it keeps the word error rate of the dense model with a "
    "fifth of the parameters. This paper is invented.",
    "1 Introduction": "Recurrent models are too large for phones, as Figure 1 shows.",
    "2 Related Work": "Knowledge distillation has been used for model compression. "
    "Magnitude pruning removes small weights from convolutional networks.",
    "3 Experiments": "We train each model five times.",
    "3.1 Error rates": "Table 1 shows that the SGN is as accurate as the dense model.",
    "4 Conclusion": "We have presented a sparse gating network. "
    "In future work, we plan to apply it to birdsong transcription.",
}
REFERENCES = [
    "[1] Anonymous. Knowledge distillation for model compression. Invented Journal, 2015.",
    "[2] Anonymous. An invented survey of phones. Invented Press, 2019.",
]


def pdf(title=TITLE, sections=SECTIONS, columns=1, password=None):
    styles, saved = getSampleStyleSheet(), io.BytesIO()

    def running_head(canvas, _):
        canvas.drawString(
            60, 810, f"Under review at an invented venue, page {canvas.getPageNumber()}"
        )

    width = 480 / columns
    frames = [Frame(60 + n * width, 600, width, 200) for n in range(columns)]
    document = BaseDocTemplate(saved, encrypt=password, invariant=True)
    document.addPageTemplates(PageTemplate(frames=frames, onPage=running_head))
    story = [Paragraph(title, styles["Title"]), Paragraph("Anonymous authors", styles["Normal"])]
    for heading, text in sections.items():
        story += [Paragraph(heading, styles["Heading4"]), Paragraph(text, styles["Normal"])]
    story.append(Paragraph("References", styles["Heading4"]))
    document.build(story + [Paragraph(entry, styles["Normal"]) for entry in REFERENCES])
    return saved.getvalue()


def scan():
    """A page with marks on it and no text."""
    canvas = Canvas(None)
    canvas.rect(60, 60, 400, 700, fill=True)
    return canvas.getpdfdata()
