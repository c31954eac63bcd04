// A saved report: the fragment's `game` opens one of the replays that the file holds.
import "cells";
import { pageData } from "dom";
import { mountViewer } from "viewer";

const replays = new Map(Object.entries(pageData()));
const [report, stage, back] = ["live", "watching", "back"].map((id) => document.getElementById(id));
let shown = null;
let viewer = null;
let place = { scroll: 0, link: null };

function show() {
  const replay = replays.get(new URLSearchParams(location.hash.slice(1)).get("game")) ?? null;
  if (replay === shown) return;
  if (!shown) place = { scroll: scrollY, link: document.activeElement };
  viewer?.destroy();
  stage.replaceChildren();
  shown = replay;
  report.hidden = Boolean(replay);
  stage.hidden = back.hidden = !replay;
  viewer = replay && mountViewer(stage, replay);
  if (!replay) place.link?.focus();
  scrollTo(0, replay ? 0 : place.scroll);
}

addEventListener("hashchange", show);
show();
