"""PDFs written out operator by operator, for what reportlab cannot make."""

LETTER = ["Wendelin", "Eisenwaren", "GmbH", "Rechnung", "40817"]
FONTS = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
LAYERS = "/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[6 0 R]>>>>"
RESOURCES = f"""{FONTS} /Properties<</On 5 0 R/Off 6 0 R>> /XObject<</X 7 0 R>>
    /ExtGState<</Clear<</ca 0>>/Faint<</ca .02>>/Half<</ca .5>>/Multiply<</BM/Multiply>>>>"""


def text(string, x=20, y=200, state=""):
    return f" q BT /F 12 Tf {state} {x} {y} Td ({string}) Tj ET Q "


def stream(content, keys=""):
    return f"<<{keys}/Length {len(content)}>>stream\n{content}\nendstream"


def form(content, keys="", box="0 0 300 400"):
    return stream(content, f"/Type/XObject/Subtype/Form/BBox[{box}]/Resources<<{FONTS}>>{keys}")


def pdf(content="", *, x="null", annotations="", page="", catalog="", unit=1):
    """Return a page of 300 by 400 points with LETTER at its top. `x` is object 7, and /X.

    Objects 5 and 6 are a layer that is on and one that is off. Object 8 is the first annotation.
    The page inherits its size and resources.
    """
    letter = text(" ".join(LETTER[:3]), y=350) + text(" ".join(LETTER[3:]), y=320)
    annotations = [annotations] if isinstance(annotations, str) else annotations
    listed = " ".join(f"{8 + k} 0 R" for k, one in enumerate(annotations) if one)
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{LAYERS}{catalog}>>",
        f"<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 {300 / unit} {400 / unit}]"
        f"/Resources<<{RESOURCES}>>>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/UserUnit {unit}/Annots[{listed}]{page}>>",
        stream(f"{1 / unit} 0 0 {1 / unit} 0 0 cm {letter} {content}"),
        "<</Type/OCG/Name(On)>>",
        "<</Type/OCG/Name(Off)>>",
        x,
        *(f"<</Type/Annot{one}>>" for one in annotations),
    ]
    body = "".join(f"{k + 1} 0 obj\n{one}\nendobj\n" for k, one in enumerate(objects))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")
