document.querySelector("button").addEventListener("click", () => {
  (window.opener || window.parent).postMessage({subject: "org.imsglobal.lti.close"}, "*");
});
