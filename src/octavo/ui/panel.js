// Shows parts of ready-made HTML, and reports a click on anything that has data-go.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".octavo");
  root.className = `octavo ${data.kind}`;
  for (const [name, html] of Object.entries(data.parts)) {
    const part = root.querySelector(`:scope > .${name}`) ?? root.appendChild(document.createElement("section"));
    if (part.shown !== html) { // an unchanged part keeps its scroll position
      part.className = name;
      part.innerHTML = part.shown = html;
    }
  }
  for (const link of root.querySelectorAll("article a")) {
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  }

  const pairOf = (id) => (id ? [...root.querySelectorAll(`[data-block="${CSS.escape(id)}"], #${CSS.escape(id)}`)] : []);
  const idAt = (event) => {
    const block = event.target.closest(".box, article [id]");
    return block?.dataset.block ?? block?.id;
  };
  const mark = (name, elements) => {
    root.querySelectorAll(`.${name}`).forEach((each) => each.classList.remove(name));
    elements.forEach((each) => each.classList.add(name));
  };
  const reveal = (id) => {
    mark("lit", pairOf(id));
    pairOf(id).forEach((each) => each.scrollIntoView({ block: "nearest" }));
  };

  if (root.page !== data.page || root.block !== data.block) {
    Object.assign(root, { page: data.page, block: data.block });
    reveal(data.block);
  }
  const entries = [...root.querySelectorAll(".outline .entry")];
  const onPage = entries.filter((entry) => Number(entry.dataset.page) === data.page);
  const here = onPage.length ? onPage : entries.filter((entry) => Number(entry.dataset.page) < data.page).slice(-1);
  if (here[0] && !here[0].classList.contains("here")) here[0].scrollIntoView({ block: "nearest" });
  mark("here", here);

  root.onmouseover = (event) => idAt(event) && mark("lit", pairOf(idAt(event)));
  root.onpointerdown = root.onclick = (event) => {
    // On the press, since a list that is being redrawn may replace the button before its release.
    const link = event.target.closest("[data-go]");
    const isPress = event.type === "pointerdown" ? event.pointerType === "mouse" && event.button === 0 : event.pointerType !== "mouse";
    if (link && isPress) setTriggerValue("go", JSON.parse(link.dataset.go));
    if (!link && event.type === "click" && idAt(event)) reveal(idAt(event));
  };
}
