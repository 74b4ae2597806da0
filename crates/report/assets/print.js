// Readies the page for paper, and puts it back afterwards. Nothing can wait for a frame, as none comes before the print.

// In pixels: the width of a card's contents on A4, which is narrower than US Letter.
const PRINT_WIDTH = 660;
const FOLDS_PRINTED = 60;

function followPrinting() {
  let undo = [];
  addEventListener("beforeprint", () => {
    const wasDark = document.documentElement.classList.contains("dark");
    setDark(false);
    undo.push(() => setDark(wasDark));
    // Opening a fold brings further folds and tables.
    const seen = new Set();
    const unseen = () =>
      [...document.querySelectorAll("details, :is(.table, .folds) .more")].filter((one) => !seen.has(one));
    let opened = 0;
    for (let found; (found = unseen()).length;) {
      for (const element of found) {
        seen.add(element);
        if (element.matches(".more")) {
          if (!element.hidden) undo.push(element.showMore());
        } else if (element.open || opened++ < FOLDS_PRINTED) {
          const wasOpen = element.open;
          element.open = true;
          element.draw();
          undo.push(() => (element.open = wasOpen));
        }
      }
    }
    for (const host of document.querySelectorAll("details[open] .plot, .plot:not(details *)")) {
      host.fit((host.fixedWidth = PRINT_WIDTH));
      undo.push(() => {
        host.fixedWidth = null;
        host.fit(host.clientWidth);
      });
    }
  });
  addEventListener("afterprint", () => {
    undo.reverse().forEach((step) => step());
    undo = [];
  });
}
