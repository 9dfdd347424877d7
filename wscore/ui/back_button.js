// Streamlit adds a history entry for each change of the query, and Back would step through them all.
// It also changes the query just before it leaves a page, so that page's address is put back.
const isHere = (url) => new URL(url, location).pathname === location.pathname;
let clickedAt = location.href;
document.addEventListener("pointerdown", () => (clickedAt = location.href), { capture: true });
history.pushState = (state, title, url) => {
  if (history.isHeld) return; // by events.js: the address is that of the page to come
  if (isHere(url)) return history.replaceState(state, title, url);
  if (isHere(clickedAt)) history.replaceState(state, title, clickedAt);
  History.prototype.pushState.call(history, state, title, url);
};

export default function mount() {}
