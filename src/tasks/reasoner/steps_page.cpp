#include "tasks/reasoner/steps_page.hpp"

#include <algorithm>

#include "datasets/graph/columns.hpp"
#include "models/reasoner/graph_edges.hpp"

namespace napgnn {
namespace {

constexpr size_t kMostNodes = 400;

constexpr const char* kHead = R"html(<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Steps</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 900px; margin: 1em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.3em; margin: 0 } p { margin: .3em 0 } input { width: 55%; vertical-align: middle }
svg { width: 100%; max-height: 78vh } text { font-size: 12px; fill: #222; pointer-events: none }
</style>
<h1></h1><p id="verdict"></p>
<p><button>Play</button> <input type="range" min="0" aria-label="Step"> <span id="step"></span></p>
<p id="key"></p>
<svg viewBox="0 0 900 700" role="img" aria-label="The graph"><defs><marker id="tip" viewBox="0 0 6 6" refX="6" refY="3"
markerWidth="4" markerHeight="4" orient="auto"><path d="M0 0L6 3L0 6z" fill="#333"/></marker></defs><g></g></svg>
<script type="application/json" id="run">)html";

constexpr const char* kScript = R"html(</script>
<script>
const $ = name => document.querySelector(name), run = JSON.parse($("#run").textContent), n = run.names.length;
document.title = $("h1").textContent = run.title;
$("#verdict").textContent = run.verdict;

// Places the nodes so that their distances follow their hops, by stochastic descent on the stress.
function layout() {
  const near = run.names.map(() => []);
  for (const [u, v] of run.edges) near[u].push(v), near[v].push(u);
  const hops = near.map((_, from) => {
    const far = Array(n).fill(0), queue = [from];
    for (const u of queue) for (const v of near[u]) if (v != from && !far[v]) far[v] = far[u] + 1, queue.push(v);
    return far;
  });
  const most = Math.max(1, ...hops.map(row => Math.max(...row))) + 1;
  let seed = 1;
  const random = () => (seed = seed * 48271 % 2147483647) / 2147483647, at = near.map(() => [random(), random()]);
  for (let rate = most * most; rate > .02; rate *= .8) for (let k = 0; k < n * n / 2; ++k) {
    const u = random() * n | 0, v = random() * n | 0, wanted = hops[u][v] || most;
    const gap = [at[u][0] - at[v][0], at[u][1] - at[v][1]], length = Math.hypot(...gap);
    if (length > 0) for (const c of [0, 1]) {
      const move = Math.min(1, rate / wanted ** 2) * (length - wanted) / 2 * gap[c] / length;
      at[u][c] -= move, at[v][c] += move;
    }
  }
  for (const [c, size] of [[0, 780], [1, 640]]) {
    const all = at.map(p => p[c]), low = Math.min(...all), span = Math.max(...all) - low || 1;
    for (const p of at) p[c] = 30 + size * (p[c] - low) / span;
  }
  return at;
}

const at = layout(), radius = n > 100 ? 4 : 8, fills = ["#fff", "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#999"];
function draw(tag, attributes, parent = $("g")) {
  const element = document.createElementNS($("svg").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return parent.appendChild(element);
}
function line(u, v, style) {
  const [x1, y1] = at[u], [x, y] = at[v], short = radius / (Math.hypot(x - x1, y - y1) || 1);
  draw("line", {x1, y1, x2: x - short * (x - x1), y2: y - short * (y - y1), ...style});
}
function show() {
  const last = $("input").value == $("input").max, now = run.pictures[$("input").value], truth = last && run.truth;
  const wrong = (key, i) => truth && truth[key] && truth[key][i] != now[key][i];
  $("g").replaceChildren();
  $("#step").textContent = last ? `the answer, after ${now.step} steps` : `step ${now.step}`;
  $("#key").textContent = [now.arrows && `Arrows: ${now.arrows}.`, now.colours && `Colours: ${now.colours}.`,
    now.marked && `Thick edges: ${now.marked}.`, run.source >= 0 && "The large node is the source.",
    truth && "Red differs from the true answer."].filter(Boolean).join(" ");
  run.edges.forEach(([u, v], e) => line(u, v, {"stroke-width": now.marks?.[e] == 1 ? 3 : 1,
    stroke: now.marks && wrong("marks", e) ? "#d00" : now.marks?.[e] == 1 ? "#333" : "#ddd"}));
  now.pointers?.forEach((v, u) => v >= 0 && v != u &&
    line(u, v, {stroke: wrong("pointers", u) ? "#d00" : "#333", "stroke-width": 1.6, "marker-end": "url(#tip)"}));
  at.forEach(([cx, cy], u) => {
    const red = ["pointers", "classes"].some(key => now[key] && wrong(key, u));
    const node = draw("circle", {cx, cy, r: radius * (u == run.source ? 1.8 : 1), stroke: red ? "#d00" : "#333",
      "stroke-width": red ? 2 : 1, fill: fills[Math.max(0, now.classes?.[u] ?? 0) % fills.length]});
    draw("title", {}, node).textContent = run.names[u];
    if (n <= 100) draw("text", {x: cx + radius + 2, y: cy - radius}).textContent = run.names[u];
  });
}
let timer = 0;
function play(on) {
  clearInterval(timer);
  timer = on && setInterval(() => { $("input").stepUp(); show(); play($("input").value != $("input").max); },
                            Math.max(60, 4000 / (run.pictures.length + 4)));
  $("button").textContent = on ? "Pause" : "Play";
}
$("input").max = run.pictures.length - 1;
$("input").value = $("input").max;
$("input").oninput = show;
$("button").onclick = () => { if (!timer && $("input").value == $("input").max) $("input").value = 0, show(); play(!timer); };
show();
</script></html>
)html";

}  // namespace

StepsPage::StepsPage(const Dataset& data, const reasoning::SteppedRun& run, int source)
    : data_(data), run_(run), source_(source), places_(data.num_nodes(), -1) {
  const clrs::Adjacency graph =
      edges_of(data, clrs::GraphShape::kUndirected, Weights::kNone, [](const std::string&) {});
  const auto show = [&](int32_t node) {
    if (places_[node] >= 0 || shown_.size() == kMostNodes) return;
    places_[node] = static_cast<int32_t>(shown_.size());
    shown_.push_back(node);
  };
  size_t next = 0;
  for (int32_t root = -1; root < graph.num_nodes(); ++root) {
    show(root < 0 ? std::max(source, 0) : root);
    for (; next < shown_.size(); ++next) {
      for (const clrs::Arc& arc : graph.from(shown_[next])) show(arc.to);
    }
  }
  for (const int32_t node : shown_) {
    for (const clrs::Arc& arc : graph.from(node)) {
      if (places_[arc.to] > places_[node]) edges_.emplace_back(places_[node], places_[arc.to]);
    }
  }
}

nlohmann::json StepsPage::picture(const reasoning::Answer& cells) const {
  nlohmann::json drawn = {{"step", run_.steps()}};
  for (size_t i = 0; i < cells.size(); ++i) {
    const Probe& probe = run_.probes()[i];
    if (cells[i].empty()) continue;
    const auto cell = [&](int64_t index) { return index < 0 ? 0 : static_cast<int32_t>(cells[i][index]); };
    const bool has_classes = probe.type == ProbeType::kMask || probe.type == ProbeType::kCategorical;
    if (probe.location == Location::kNode && is_pointer(probe) && !drawn.contains("arrows")) {
      drawn["arrows"] = probe.name;
      for (const int32_t node : shown_) drawn["pointers"].push_back(places_[cell(node)]);
    } else if (probe.location == Location::kNode && has_classes && !drawn.contains("colours")) {
      drawn["colours"] = probe.name;
      for (const int32_t node : shown_) drawn["classes"].push_back(cell(node));
    } else if (kEdgeMask == probe && !drawn.contains("marked")) {
      drawn["marked"] = probe.name;
      for (const auto& [u, v] : edges_) {
        drawn["marks"].push_back(std::max(cell(run_.sample().entry(shown_[u], shown_[v])),
                                          cell(run_.sample().entry(shown_[v], shown_[u]))));
      }
    }
  }
  return drawn;
}

void StepsPage::add_step() {
  if (run_.steps() < next_step_) return;
  constexpr int64_t kStepsShownInFull = 50;
  next_step_ += 1 + next_step_ / kStepsShownInFull;
  const reasoning::Answer hints = run_.hints();
  const bool has_hints = std::ranges::any_of(hints, [](const auto& cells) { return !cells.empty(); });
  pictures_.push_back(picture(has_hints ? hints : run_.outputs()));
}

std::string StepsPage::html(const std::string& algorithm, const std::optional<Verdict>& verdict) const {
  nlohmann::json run = {
      {"title", concat(algorithm, " on ", std::filesystem::path(data_.source).filename().string(),
                       std::ssize(shown_) < data_.num_nodes()
                           ? concat(": ", shown_.size(), " of its ", data_.num_nodes(), " nodes")
                           : "")},
      {"verdict", verdict ? "The answer is " + verdict->text + "." : ""},
      {"source", source_ < 0 ? -1 : places_[source_]},
      {"edges", edges_},
      {"pictures", pictures_}};
  for (const int32_t node : shown_) run["names"].push_back(id_at(data_.node_ids, node));
  reasoning::Answer answer = run_.outputs();
  run["pictures"].push_back(picture(answer));
  if (verdict && !verdict->correct) {
    for (size_t i = 0; i < answer.size(); ++i) {
      if (!answer[i].empty()) answer[i] = run_.sample().values[i];
    }
    run["truth"] = picture(answer);
  }
  std::string page = kHead;
  // A name could otherwise close the script.
  for (const char letter : run.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))
    page += letter == '<' ? "\\u003c" : std::string(1, letter);
  return page + kScript;
}

}  // namespace napgnn
