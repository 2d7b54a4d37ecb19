// Starts the page, once all the other scripts have been read.

showFindings();
showLegend();
offerFlames();
listenForGestures();
listenForSearch();
if (!lanes.length) {
  const reason = hasEvents ? "This trace has none of the events that a timeline shows, such as sched_switch." : "";
  byId("main").before(element("p", { className: "nothing" }, reason));
  byId("main").hidden = true;
}
addEventListener("hashchange", restoreAddress);
restoreAddress();
