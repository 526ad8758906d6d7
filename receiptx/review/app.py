"""The addresses that the page calls. Each request opens the books anew."""

import posixpath
import threading
from io import BytesIO
from typing import Annotated, Any, TypeVar

import msgspec
from flask import Blueprint, Flask, Response, abort, g, request, send_file
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import HTTPException

from receiptx.bookkeeping.cutting import cut, join
from receiptx.books.booking import Booking
from receiptx.books.choosing import Choice
from receiptx.errors import ReceiptxError
from receiptx.reading.files.fetching import document_bytes
from receiptx.record import Page
from receiptx.review.changing import RefusedError, change, confirm
from receiptx.review.guard import HEADERS, Guard
from receiptx.review.learner import Learner
from receiptx.review.opening import Opener
from receiptx.review.printed import clicked
from receiptx.review.views import pages_view, queued_view, review_view
from receiptx.showing.page.frame import frame
from receiptx.showing.page.wording import LANGUAGES, Wording
from receiptx.showing.pictures import Pictures
from receiptx.system.debugging import DEBUG
from receiptx.system.printable import printable

_FILES = ("review.html", "review.css", "form.js", "list.js", "pointing.js", "review.js")
_MOST_ENTRIES = 50
_DRAWING = threading.Lock()
"""PDFium must not be used by two threads at once."""

T = TypeVar("T")
Index = Annotated[int, msgspec.Meta(ge=0)]
routes = Blueprint("review", __name__)


class _Change(msgspec.Struct, forbid_unknown_fields=True):
    typed: dict[str, Any] = {}
    undo: list[str] = []


def create_app(opener: Opener, guard: Guard) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(routes)
    learner = Learner()

    @app.before_request
    def admit() -> Answer | None:
        if refusal := guard.refusal(request):
            return Response(refusal, 403, mimetype="text/plain")
        asked = [request.args.get("language", ""), *request.accept_languages.values()]
        g.wording = Wording(next((tag[:2] for tag in asked if tag[:2] in LANGUAGES), "en"))
        learner.give_way()
        g.books, g.learner = opener.books(), learner
        return None

    @app.after_request
    def finish(response: Response) -> Response:
        if "books" in g:
            g.books.store.close()
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> Answer:
        if isinstance(error, RefusedError):
            return {"problem": g.wording.say(error.text), "field": error.field}, 422
        if isinstance(error, HTTPException):
            return {"problem": error.description}, error.code or 500
        if isinstance(error, ReceiptxError | msgspec.DecodeError):
            return {"problem": str(error)}, 400
        if DEBUG:
            app.logger.exception(error)
        problem = f"internal error: {error!r:.300}. Set RECEIPTX_DEBUG=1 to see where."
        opener.warn(problem)
        return {"problem": problem}, 500

    return app


@routes.get("/")
def page() -> Answer:
    return frame(g.wording, __package__, _FILES)


@routes.get("/bills")
def chosen_bills() -> Answer:
    status, search = request.args.get("status", "queue"), request.args.get("search")
    statuses = () if status in ("queue", "all") else status
    choice = Choice.of(_month(), statuses, search=search, needs_person=status == "queue")
    return {"ids": g.books.ids(choice)}


@routes.get("/overview")
def overview() -> Answer:
    """Give the lines of the list that are in sight, and the month's counts."""
    bills = map(g.books.bill, request.args.getlist("id", int)[:_MOST_ENTRIES])
    waiting = g.books.counts(Choice.of(_month(), needs_person=True))
    return {
        "entries": [queued_view(g.books, bill, g.wording) for bill in bills],
        "left": waiting.total(),
        "done": g.books.counts(Choice.of(_month())) - waiting,
        "months": g.books.months(),
    }


@routes.get("/creditors")
def creditors() -> Answer:
    return {"names": [one.name for one in g.books.config.firm.creditors if one.account]}


@routes.get("/bills/<int:bill>")
def one_bill(bill: int) -> Answer:
    booking = g.books.bill(bill)
    return _view(booking) | {"pages": pages_view(booking)}


@routes.get("/bills/<int:bill>/pages/<int:number>")
def picture(bill: int, number: int) -> Answer:
    record = g.books.bill(bill).record
    sheet = {"sheet": number, **_page(record.get("pages", []), number)}
    with _DRAWING:
        [drawn] = Pictures().of(record | {"pages": [sheet]})
    if drawn.redrawn and "kept" in record:
        g.books.warn(f"the copy of {record['source']} in the books is damaged: {drawn.redrawn}")
    return Response(drawn.encoded("JPEG", quality=85), mimetype="image/jpeg")


@routes.get("/bills/<int:bill>/file")
def download(bill: int) -> Answer:
    record = g.books.bill(bill).record
    name = printable(posixpath.basename(record.get("member") or record.get("source", "-")))
    data = BytesIO(document_bytes(record))
    return send_file(data, "application/octet-stream", as_attachment=True, download_name=name)


@routes.get("/bills/<int:bill>/pages/<int:number>/words/<int:word>")
def clicked_word(bill: int, number: int, word: int) -> Answer:
    sheet = _page(g.books.bill(bill).record.get("pages", []), number)
    if word >= len(sheet["words"]):
        abort(404)
    printed = clicked(request.args["field"], sheet, sheet["words"][word])
    return {"text": printed.text, "spot": {"page": number, "box": printed.box}}


@routes.post("/bills/<int:bill>")
def change_bill(bill: int) -> Answer:
    wanted = _sent(_Change)
    return _view(change(g.books, bill, wanted.typed, wanted.undo))


@routes.post("/bills/<int:bill>/confirm")
def confirm_bill(bill: int) -> Answer:
    return _view(confirm(g.books, bill, seen=_sent(str)))


@routes.post("/bills/<int:bill>/cut")
def cut_bill(bill: int) -> Answer:
    return {"ids": cut(g.books, bill, _sent(list[tuple[Index, Index]]))}


@routes.post("/bills/<int:bill>/join")
def join_bills(bill: int) -> Answer:
    return {"ids": [join(g.books, [bill, _sent(int)])]}


@routes.post("/learn")
def catch_up() -> Answer:
    return {"hasChanged": g.learner.catch_up(g.books)}


def _sent(shape: type[T]) -> T:
    return msgspec.json.decode(request.get_data(), type=shape)


def _month() -> str | None:
    return request.args.get("month") or None


def _page(pages: list[Page], number: int) -> Page:
    return pages[number] if number < len(pages) else abort(404)


def _view(bill: Booking) -> dict[str, Any]:
    return review_view(g.books, bill, g.wording)
