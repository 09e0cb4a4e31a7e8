// Runs in a page. Steps through the current view to its end, and gives the number of steps and
// each thing that a step changed but left out of sight.
(selectors) => {
  const isInSight = (element) => {
    const box = element.getClientRects()[0];
    const [x, y] = [box.left + Math.min(box.width / 2, 20), box.top + Math.min(box.height / 2, 10)];
    const found = document.elementFromPoint(x, y);
    return box.right <= innerWidth && found !== null && element.contains(found);
  };
  const [forward, hidden] = [document.getElementById("forward"), []];
  for (let steps = 1; ; steps++) {
    for (const selector of selectors) {
      const element = document.querySelector(selector);
      if (element && !isInSight(element)) hidden.push(`${document.getElementById("counter").textContent}: ${selector}`);
    }
    if (forward.disabled || steps === 400) return [steps, hidden];
    forward.click();
  }
}
