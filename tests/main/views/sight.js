// Runs in a page. Steps through the current view to its end, and gives the number of steps and
// each thing that a step changed but left out of sight.
async (selectors) => {
  const isInSight = (element) => {
    const box = element.getClientRects()[0];
    const [x, y] = [box.left + Math.min(box.width / 2, 20), box.top + Math.min(box.height / 2, 10)];
    return box.right <= innerWidth && element.contains(document.elementFromPoint(x, y));
  };
  const findHidden = () => selectors.filter((selector) => {
    const element = document.querySelector(selector);
    return element && !isInSight(element);
  });
  const [forward, counter] = ["forward", "counter"].map((id) => document.getElementById(id));
  const hidden = [];
  for (let steps = 1; ; steps++) {
    // The editor scrolls at the next frame.
    if (findHidden().length > 0) await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    hidden.push(...findHidden().map((selector) => `${counter.textContent}: ${selector}`));
    if (forward.disabled || steps === 400) return [steps, hidden];
    forward.click();
  }
}
