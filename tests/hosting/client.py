"""A visitor with no browser: real HTTP and websocket connections, speaking Streamlit's protocol."""

import html
import json
import re
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection, HTTPSConnection
from http.cookies import SimpleCookie
from urllib.parse import parse_qs, urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

TIMEOUT_SECONDS = 120
_KEY = "A" * 22 + "=="


def _words(markup):
    words = re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(words).split())


class Visitor:
    """One browser: its cookies, and at most one open tab."""

    def __init__(self, url, cookies=None, tls=None):
        self.url, self.cookies, self._tls = url, dict(cookies or {}), tls
        self.page, self.query, self.elements = "", "", []
        self._tab, self._serial = ExitStack(), 0
        self._tabs, self._open_tabs = None, []

    def request(self, path="/", method="GET", body=None, **headers):
        """The response, with `.content` and `.text`. Cookies are kept; no redirect is followed."""
        kind = partial(HTTPSConnection, context=self._tls) if self._tls else HTTPConnection
        connection = kind(urlsplit(self.url).netloc, timeout=TIMEOUT_SECONDS)
        connection.request(method, path, body, self._headers(headers))
        response = connection.getresponse()
        response.content = response.read()
        response.text = response.content.decode(errors="replace")
        connection.close()
        for line in response.headers.get_all("set-cookie", []):
            self.cookies |= {name: item.value for name, item in SimpleCookie(line).items()}
        return response

    def handshake(self, **headers):
        """The status with which a websocket is answered: 101 if it is accepted."""
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
        return self.request("/_stcore/stream", Sec_WebSocket_Key=_KEY, **upgrade, **headers).status

    def join(self, code, path="/"):
        return self.request(path, "POST", urlencode({"code": code}))

    def arrive(self, page="", **query):
        """Load a page as a browser would."""
        self.request(f"/{page}")
        self.page, self.query = page, urlencode(query)
        return self.connect().run()

    def connect(self, resume=None, **headers):
        """Open the websocket, in place of any that is open."""
        self.leave()
        self._socket = self._tab.enter_context(
            connect(
                self.url.replace("http", "ws", 1) + "/_stcore/stream",
                additional_headers=self._headers({"Origin": self.url} | headers),
                subprotocols=["streamlit", "none", *filter(None, [resume])],
                proxy=None,
                ssl=self._tls,
                max_size=None,
                open_timeout=TIMEOUT_SECONDS,
            )
        )
        return self

    def leave(self):
        self._tab.close()

    def run(self, *changes, page=None):
        """Rerun, with each change a widget and its new state, and wait for the whole page."""
        if page is not None:
            self.page, self._open_tabs = page, []
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        for widget, state in (*changes, *self._open_tabs):
            request.rerun_script.widget_states.widgets.add(id=widget.id, **state)
        self._socket.send(request.SerializeToString())
        while not self._receive(ForwardMsg.FromString(self._socket.recv(TIMEOUT_SECONDS))):
            pass
        return self

    def click(self, label):
        return self.run(self.pressing(label))

    def pressing(self, label):
        """The change that a click on the first button with this label sends."""
        if not (calls := self.calls(label)):
            return self.widgets("button", label)[0], {"trigger_value": True}
        self._serial += 1
        pending = [{"serial": self._serial, "call": calls[0]}]
        listener = next(one for one in self.widgets("bidi_component") if one.id.endswith("actions"))
        return listener, {"json_value": json.dumps({"pending": pending})}

    def calls(self, label):
        """What each of the page's HTML buttons with this label sends."""
        markup = " ".join(block.body for block in self.widgets("html"))
        found = re.findall(r'<button [^>]*data-call="([^"]*)"[^>]*>(.*?)</button>', markup, re.S)
        return [json.loads(html.unescape(call)) for call, text in found if _words(text) == label]

    def type(self, label, text):
        return self.run((self.widgets("text_input", label)[0], {"string_value": text}))

    def choose(self, label, option):
        """Pick an option of a segmented control."""
        state = {"string_array_value": {"data": [option]}}
        return self.run((self.widgets("button_group", label)[0], state))

    def open_tab(self, title):
        """Show one of the page's tabs. As in a browser, it stays open until the page changes."""
        self._open_tabs = [(self._tabs, {"string_value": title})]
        return self.run()

    def ask_for(self, label):
        """Click a download button, and return the address that the browser is told to save."""
        told = [one.json for one in self.click(label).widgets("bidi_component")]
        return next(json.loads(data) for data in told if "addresses" in data)["addresses"][-1]

    def download(self, label):
        response = self.request(self.ask_for(label))
        assert response.status == 200
        return response.content

    def upload(self, file_id, content, name="texts.csv"):
        """Send a file to the open tab's session, and return the status."""
        self.request("/_stcore/health")  # which gives the XSRF cookie
        head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        return self.request(
            f"/_stcore/upload_file/{self.session_id}/{file_id}",
            "PUT",
            head.encode() + content + b"\r\n--edge--\r\n",
            Content_Type="multipart/form-data; boundary=edge",
            X_Xsrftoken=self.cookies["_streamlit_xsrf"],
        ).status

    def choose_file(self, file_id):
        """Put an uploaded file in the page's first uploader."""
        state = {"file_uploader_state_value": {"uploaded_file_info": [{"file_id": file_id}]}}
        return self.run((self.widgets("file_uploader")[0], state))

    def widgets(self, kind, label=None):
        found = [getattr(element, kind) for element in self.elements if element.HasField(kind)]
        return [widget for widget in found if label is None or widget.label == label]

    @property
    def project_id(self):
        return parse_qs(self.query)["project"][0]

    @property
    def text(self):
        """The words of the page's HTML blocks."""
        return _words(" ".join(block.body for block in self.widgets("html")))

    @property
    def errors(self):
        """The words of each error that the page shows, of any kind."""
        blocks = [one.body for one in self.widgets("html") if 'class="ws note error' in one.body]
        return [*map(_words, blocks), *(one.message for one in self.widgets("exception"))]

    @property
    def failed(self):
        return bool(self.errors)

    def _receive(self, message):
        """Take in one message. True if it ends the run."""
        kind = message.WhichOneof("type")
        if kind == "new_session":
            self.session_id, self.elements = message.new_session.initialize.session_id, []
            self.config = message.new_session.config
        elif kind == "page_info_changed":
            self.query = message.page_info_changed.query_string
        elif kind == "delta" and message.delta.HasField("new_element"):
            self.elements.append(message.delta.new_element)
        elif kind == "delta" and message.delta.add_block.HasField("tab_container"):
            self._tabs = message.delta.add_block.tab_container
        early = ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return kind == "script_finished" and message.script_finished != early

    def _headers(self, headers):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        given = {name.replace("_", "-"): value for name, value in headers.items() if value}
        return {"Cookie": cookies} | given
