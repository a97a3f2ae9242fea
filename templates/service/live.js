function showLocalTimes() {
  const style = {dateStyle: "medium", timeStyle: "short"};
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}

// Only the part that changes is replaced, so that a chosen file or a moved slider stays.
async function follow(part) {
  try {
    const answer = await fetch(part.dataset.follow);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").body.firstElementChild;
    // When something that was under way has ended, the rest of the page is out of date too.
    const stages = (each) => each.dataset.underWay?.split(" ") ?? [];
    const hasEnded = answer.ok && stages(part).some((stage) => !stages(fresh).includes(stage));
    if (hasEnded || answer.status === 403) {
      return location.reload();
    }
    if (answer.ok) {
      part.replaceWith(fresh);
    }
  } catch {
    // The service is out of reach for a moment, and the next round tries again.
  }
  update();
}

function update() {
  showLocalTimes();
  const part = document.querySelector("[data-follow]");
  if (part) {
    setTimeout(follow, 2000, part);
  }
}

// The web server cuts off an upload that is far too large, without a page to explain it.
function checkSize({target: input}) {
  if (input.dataset.megabytes) {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > input.dataset.megabytes * 2 ** 20 ? input.dataset.tooLarge : "");
    input.reportValidity();
  }
}

addEventListener("DOMContentLoaded", update);
addEventListener("change", checkSize);
