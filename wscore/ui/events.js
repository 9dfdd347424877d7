// Sends the calls of events.py to the server: clicks on buttons, shortcuts, and keys in text boxes.

const PAGE_LINKS = ["stTopNavLink", "stTopNavDropdownLink", "stSidebarNavLink", "stPageLink-NavLink"]
  .map((id) => `[data-testid=${id}]`)
  .join();

export default function listen({ data, parentElement, setStateValue }) {
  const state = (parentElement.state ??= { pending: [], serial: 0, touched: new Set() });
  state.pending = state.pending.filter(({ serial }) => serial > data.done);
  state.listeners?.abort();
  state.listeners = new AbortController();
  const on = (type, handler, target = document) =>
    target.addEventListener(type, handler, { capture: true, signal: state.listeners.signal });

  // Streamlit keeps only the newest of two quick messages, so each repeats what is still pending.
  // `after` names the widgets that were used before the call, whose changes must come first.
  function send(call) {
    state.serial = Math.max(state.serial + 1, data.done + 1, Date.now());
    state.pending.push({ serial: state.serial, call, after: [...state.touched] });
    state.touched.clear();
    history.isHeld = false;
    setStateValue("pending", [...state.pending]);
  }

  for (const type of ["pointerdown", "keydown", "input", "focusout"])
    on(type, ({ target }) => {
      const classes = target.closest?.("[class*=st-key-]")?.classList ?? [];
      for (const name of classes) if (name.startsWith("st-key-")) state.touched.add(name);
    });

  // Streamlit's own change of page drops the widget changes that a busy server has yet to read.
  // So while it is busy, the change of page is sent as a call, which comes after them.
  // The page also reads "not running" between two runs, while a call is still on its way.
  const isIdle = () =>
    !state.pending.length && document.querySelector("[data-test-script-state=notRunning]");
  on("click", (event) => {
    const link = event.target.closest?.(PAGE_LINKS);
    if (!link || isIdle() || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    const { pathname, searchParams } = new URL(link.href);
    send(["actions.open_page", pathname.slice(1) || "start", Object.fromEntries(searchParams)]);
  });

  // Back and Forward have changed the address already. Streamlit hears of it once the server has
  // caught up, unless a later call shows that the user carries on here.
  function holdBack(event) {
    if (!event.isTrusted || isIdle()) return;
    event.stopImmediatePropagation();
    send(["events.catch_up"]);
    history.isHeld = true;
  }
  on("popstate", holdBack, window);
  if (history.isHeld && !state.pending.length) {
    history.isHeld = false;
    setTimeout(() => window.dispatchEvent(new PopStateEvent("popstate")));
  }

  function press(button) {
    const stillAppearing =
      button.matches(".answer") && document.querySelector(".appearing")?.getAnimations().length;
    if (!stillAppearing && !button.disabled) send(JSON.parse(button.dataset.call));
  }

  // Down and up are paired by meaning, since a rerun may replace the button between the two.
  const buttonOf = (event) => event.target.closest?.("[data-call]");
  on("mousedown", (event) => {
    const call = event.button === 0 ? buttonOf(event)?.dataset.call : undefined;
    // The first half of a double click may have moved another button under the pointer.
    state.down = event.detail > 1 && call !== state.down ? undefined : call;
  });
  on("mouseup", (event) => {
    if (state.down && buttonOf(event)?.dataset.call === state.down) press(buttonOf(event));
  });
  on("click", (event) => {
    const byKeyboard = event.detail === 0;
    if (byKeyboard && buttonOf(event)) press(buttonOf(event));
  });

  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const field = event.target.closest?.("input, textarea, [role=listbox]");
    // A presenter's remote sends Page Up and Page Down, even while a slider has the focus.
    if (field && !(field.type === "range" && event.key.startsWith("Page"))) return typeIn(field, event);
    if (event.key === "Tab") state.tabbing = true;
    const button = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!button || (event.key === "Enter" && state.tabbing)) return; // Enter is the focused one's
    state.tabbing = false;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || ["ArrowUp", "ArrowDown"].includes(event.key)) press(button);
  });
  on("pointerdown", () => (state.tabbing = false));

  // A list scrolls to keep its chosen line in view. The page itself stays where it is.
  state.observer ??= new MutationObserver(() => {
    const line = document.querySelector(".in-view");
    if (line && line !== state.line) line.scrollIntoView({ block: "nearest", container: "nearest" });
    state.line = line;
  });
  state.observer.observe(document.body, { childList: true, subtree: true });

  // A text area sends its text only when it is left, or on Ctrl+Enter. A paste should show at once.
  on("paste", ({ target }) => {
    const enter = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
    if (target.matches?.("textarea")) setTimeout(() => target.dispatchEvent(enter));
  });

  // A select box forgets what was typed into it when it is left without Enter.
  on("input", (event) => (state.typedIn = event.target));
  on("focusout", ({ target, isTrusted }) => {
    if (!isTrusted) return; // the box makes these up as it moves through its options
    const name = target === state.typedIn && handlerOf(target, "leave");
    state.typedIn = undefined;
    if (name) send([name, target.value]);
  });

  function handlerOf(field, happening) {
    for (const { dataset } of document.querySelectorAll("[data-box]"))
      if (field.closest(`.st-key-${dataset.box}`)) return JSON.parse(dataset.handlers)[happening];
  }

  function typeIn(field, event) {
    if (event.key === "Enter") state.typedIn = undefined;
    const name = handlerOf(field, event.key);
    if (!name || (event.repeat && event.key === "Enter")) return;
    send([name, field.value]);
    if (event.key !== "Enter") return event.preventDefault();
    field.select(); // so that the next entry types over this one
    state.entered = { serial: state.serial, field, text: field.value };
  }

  // An entry that was refused is to be mended, not typed over.
  if (state.entered?.serial === data.refused) {
    const { field, text } = state.entered;
    if (field.value === text) field.setSelectionRange(text.length, text.length);
    state.entered = undefined;
  }

  parentElement.host.dataset.listening = "";
  return () => {
    state.listeners.abort();
    state.observer.disconnect();
  };
}
