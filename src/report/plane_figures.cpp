// The figures whose marks lie freely in the plane.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/canvas.hpp"

namespace napgnn {

std::string square_figure(const SquareChart& chart) {
  constexpr double kLeft = 58;
  constexpr double kSide = 260;
  const auto x_of = [](double x) { return kLeft + kSide * x; };
  const auto y_of = [](double y) { return kTop + 12 + kSide * (1 - y); };
  Canvas canvas;
  for (int fifth = 0; fifth <= 5; ++fifth) {
    const double tick = fifth / 5.0;
    canvas.line(x_of(0), y_of(tick), x_of(1), y_of(tick), kGridLine);
    canvas.line(x_of(tick), y_of(0), x_of(tick), y_of(1), kGridLine);
    canvas.text(x_of(0) - 6, y_of(tick) + 4, fixed_text(tick, 1), kEnding);
    canvas.text(x_of(tick), y_of(0) + 14, fixed_text(tick, 1), kCentered);
  }
  canvas.text(x_of(0.5), y_of(0) + 32, chart.x_label, kCentered);
  canvas.text(12, kTop + 2, chart.y_label);
  if (chart.diagonal) canvas.line(x_of(0), y_of(0), x_of(1), y_of(1), "stroke='#888' stroke-dasharray='3 3'");
  for (size_t index = 0; index < chart.lines.size(); ++index) {
    const char* const color = kColors[index % kColors.size()];
    const std::string style = concat("stroke='", color, "' stroke-width='1.6'");
    std::string steps;
    for (const auto& [x, y] : chart.lines[index].points) {
      steps += concat(steps.empty() ? "M" : "L", fixed_text(x_of(x), 1), " ", fixed_text(y_of(y), 1));
      if (chart.diagonal) canvas.dot(x_of(x), y_of(y), 2.5, color);
    }
    canvas.path(steps, style);
    const double legend = y_of(1) + 15 * static_cast<double>(index);
    canvas.line(x_of(1) + 12, legend, x_of(1) + 32, legend, style);
    canvas.text(x_of(1) + 37, legend + 4, short_label(chart.lines[index].name, 24));
  }
  return canvas.svg(chart.title, kWidth, y_of(0) + 42);
}

std::string ring_figure(const RingChart& chart) {
  constexpr double kSide = 560;
  constexpr double kRadius = 220;
  // Each node gets a sector of its parent's, by the number of leaves behind it.
  std::vector<double> leaves(chart.nodes.size());
  int rings = 1;
  for (size_t i = chart.nodes.size(); i-- > 1;) {
    leaves[chart.nodes[i].parent] += leaves[i] = std::max(1., leaves[i]);
    rings = std::max(rings, chart.nodes[i].ring);
  }
  std::vector<double> taken(chart.nodes.size());
  std::vector<std::pair<double, double>> at = {{kSide / 2 + 50, kSide / 2}};
  for (size_t i = 1; i < chart.nodes.size(); ++i) {
    taken[i] = taken[chart.nodes[i].parent];
    taken[chart.nodes[i].parent] += leaves[i];
    const double angle = 2 * std::numbers::pi * (taken[i] + leaves[i] / 2) / leaves[0] + 0.3;
    const double radius = kRadius * chart.nodes[i].ring / rings;
    at.emplace_back(at[0].first + radius * std::cos(angle), at[0].second + radius * std::sin(angle));
  }
  double largest = 1e-30;
  for (const RingChart::Edge& edge : chart.edges) largest = std::max(largest, std::abs(edge.effect));

  Canvas canvas;
  for (const RingChart::Edge& edge : chart.edges) {
    const auto [x1, y1] = at[edge.from];
    const auto [x2, y2] = at[edge.to];
    const char* const color = edge.effect == 0 ? "#bbb" : kColors[edge.effect > 0 ? 0 : 1];
    const double width = 1 + 6 * std::abs(edge.effect) / largest;
    canvas.line(x1, y1, x2, y2, concat("stroke='", color, "' stroke-width='", fixed_text(width, 1), "'"));
    if (!edge.arrow) continue;
    const double size = (4 + width) / std::hypot(x2 - x1, y2 - y1);
    const double dx = (x2 - x1) * size;
    const double dy = (y2 - y1) * size;
    const double x = (x1 + x2) / 2;
    const double y = (y1 + y2) / 2;
    canvas.area(concat(x + 2 * dx, " ", y + 2 * dy, " ", x - dy, " ", y + dx, " ", x + dy, " ", y - dx),
                color, 1);
  }
  for (size_t i = 0; i < chart.nodes.size(); ++i) {
    canvas.dot(at[i].first, at[i].second, i == 0 ? 9 : 5, "#222");
    canvas.text(at[i].first, at[i].second - (i == 0 ? 14 : 10), short_label(chart.nodes[i].name, 24),
                "text-anchor='middle' stroke='white' stroke-width='3' paint-order='stroke'");
  }
  return canvas.svg(chart.title, kSide + 100, kSide);
}

}  // namespace napgnn
