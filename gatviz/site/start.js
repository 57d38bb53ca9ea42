// What every page of the site does before its own script starts.

/** @type {NodeListOf<HTMLAnchorElement>} */
const otherLanguages = document.querySelectorAll(".site-nav [hreflang]");
const askedLanguage = new URLSearchParams(location.search).get("lang");

for (const link of otherLanguages) {
  // The same page in another language opens as this one stands.
  const aim = () => {
    const query = new URLSearchParams(location.search);
    query.delete("lang");
    link.search = query.toString();
    link.hash = location.hash;
  };
  for (const event of ["pointerdown", "focus", "click"]) link.addEventListener(event, aim);
  if (link.hreflang === askedLanguage) {
    aim();
    location.replace(link.href);
  }
}

export const main = document.querySelector("main");
export const supplies = JSON.parse(document.getElementById("supplies")?.textContent ?? "null");
