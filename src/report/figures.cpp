#include "report/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "datasets/io/unicode.hpp"
#include "report/canvas.hpp"

namespace napgnn {
namespace {

std::string printed(const char* format, int precision, double value) {
  std::array<char, 320> text;  // The longest double in fixed notation.
  std::snprintf(text.data(), text.size(), format, precision, value);
  return text.data();
}

/// A range of values, and round places within it.
struct Scale {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// Widens the range to its ticks.
  std::vector<double> ticks(double least_step = 0) {
    if (low > high) low = high = 0;
    const double rough = std::max({(high - low) / 5, std::abs(high) * 1e-4, 1e-9, least_step});
    double step = std::pow(10, std::floor(std::log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    const int64_t first = std::llround(std::floor(low / step));
    const int64_t last = std::max<int64_t>(first + 1, std::llround(std::ceil(high / step)));
    std::vector<double> places;
    for (int64_t i = first; i <= last; ++i) places.push_back(static_cast<double>(i) * step);
    low = places.front();
    high = places.back();
    return places;
  }

  double share(double value) const { return high > low ? (value - low) / (high - low) : 1; }
};

std::string tick_text(double value) { return printed("%.*g", 5, value); }

std::string heat_color(double share) {
  const auto channel = [&](double light, double dark) { return std::lround(light + (dark - light) * share); };
  return concat("rgb(", channel(247, 8), ",", channel(251, 69), ",", channel(255, 148), ")");
}

}  // namespace

std::string markup_text(const std::string& text) {
  std::string escaped;
  for (const char32_t point : code_points(text)) {
    if (std::u32string_view(U"<>&\"'").find(point) != std::u32string_view::npos) {
      escaped += concat("&#", static_cast<int>(point), ";");
    } else {
      append_utf8(escaped, point < U' ' ? U'\uFFFD' : point);
    }
  }
  return escaped;
}

std::string short_label(const std::string& text, size_t most) {
  const auto points = code_points(text);
  if (points.size() <= most) return text;
  std::string shorter;
  for (size_t i = 0; i + 1 < most; ++i) append_utf8(shorter, points[i]);
  return shorter + "\u2026";
}

std::string fixed_text(double value, int decimals) {
  return std::isnan(value) ? "-" : printed("%.*f", decimals, value);
}

std::string line_figure(const LineChart& chart) {
  constexpr double kLeft = 58;
  constexpr double kRight = kWidth - 104;
  constexpr double kBottom = 260;
  const auto plotted = [&](double value) { return chart.logarithmic ? std::log10(value) : value; };
  Scale scale;
  for (const Series& line : chart.lines) {
    for (const double value : line.values) scale.include(plotted(value));
    for (const auto& [low, high] : line.band) scale.include(plotted(low)), scale.include(plotted(high));
  }
  const std::vector<double> ticks = scale.ticks(chart.logarithmic ? 1 : 0);
  const size_t places = chart.x_names.size();
  const auto x_of = [&](size_t i) {
    return kLeft + (kRight - kLeft) * (static_cast<double>(i) + 0.5) / static_cast<double>(places);
  };
  const auto y_of = [&](double value) { return kBottom - (kBottom - kTop) * scale.share(value); };

  Canvas canvas;
  for (const double tick : ticks) {
    canvas.line(kLeft, y_of(tick), kRight, y_of(tick), kGridLine);
    canvas.text(kLeft - 6, y_of(tick) + 4, tick_text(chart.logarithmic ? std::pow(10, tick) : tick), kEnding);
  }
  const size_t every = std::max<size_t>(1, (places + 7) / (chart.x_notes.empty() ? 8 : 16));
  for (size_t i = every - 1; i < places; i += every) {
    canvas.text(x_of(i), kBottom + 14, chart.x_names[i], kCentered);
    if (!chart.x_notes.empty())
      canvas.text(x_of(i), kBottom + 25, chart.x_notes[i], "text-anchor='middle' font-size='9'");
  }
  canvas.text((kLeft + kRight) / 2, kBottom + 38, chart.x_label, kCentered);

  double legend = kTop;
  for (size_t index = 0; index < chart.lines.size(); ++index, legend += 15) {
    const Series& line = chart.lines[index];
    const char* const color = kColors[index % kColors.size()];
    const std::string style = concat("stroke='", color, "' stroke-width='1.6'",
                                     index < kColors.size() ? "" : " stroke-dasharray='5 3'");
    std::string upper;
    std::string lower;
    for (size_t i = 0; i < line.band.size(); ++i) {
      if (!std::isfinite(plotted(line.band[i].first) + plotted(line.band[i].second))) continue;
      const auto corner = [&](double value) {
        return concat(fixed_text(x_of(i), 1), " ", fixed_text(y_of(plotted(value)), 1), " ");
      };
      upper += corner(line.band[i].second);
      lower.insert(0, corner(line.band[i].first));
    }
    if (!upper.empty()) canvas.area(upper + lower, color, 0.15);
    std::string steps;
    for (size_t i = 0; i < line.values.size(); ++i) {
      if (!std::isfinite(plotted(line.values[i]))) continue;
      const double y = y_of(plotted(line.values[i]));
      steps += concat(steps.empty() ? "M" : "L", fixed_text(x_of(i), 1), " ", fixed_text(y, 1));
      if (places <= 16) canvas.dot(x_of(i), y, 2.5, color);
    }
    canvas.path(steps, style);
    canvas.line(kRight + 10, legend, kRight + 30, legend, style);
    canvas.text(kRight + 35, legend + 4, line.name);
  }
  return canvas.svg(chart.title, kWidth, std::max(legend, kBottom + 44));
}

std::string mark_figure(const std::string& title, const std::vector<Mark>& marks, bool bars, int decimals) {
  constexpr double kRight = kWidth - 76;
  constexpr double kRow = 22;
  double left = 96;
  for (const Mark& mark : marks)
    left = std::max(left,
                    16 + kLetterWidth * static_cast<double>(code_points(short_label(mark.name, 32)).size()));
  Scale scale;
  if (bars) scale.include(0);
  for (const Mark& mark : marks) {
    for (const double value : {mark.value, mark.value - mark.margin, mark.value + mark.margin})
      scale.include(value);
  }
  const std::vector<double> ticks = scale.ticks();
  const auto x_of = [&](double value) { return left + (kRight - left) * scale.share(value); };
  const double bottom = kTop + kRow * static_cast<double>(marks.size());

  Canvas canvas;
  for (const double tick : ticks) {
    canvas.line(x_of(tick), kTop, x_of(tick), bottom, kGridLine);
    canvas.text(x_of(tick), bottom + 14, tick_text(tick), kCentered);
  }
  double y = kTop - kRow / 2;
  for (const Mark& mark : marks) {
    y += kRow;
    canvas.text(left - 8, y + 4, short_label(mark.name, 32), kEnding);
    canvas.text(kWidth - 12, y + 4, fixed_text(mark.value, decimals), kEnding);
    if (!std::isfinite(mark.value)) continue;
    if (bars) {
      canvas.box(left, y - 7, x_of(mark.value) - left, 14, kColors[0]);
      continue;
    }
    if (mark.margin > 0) {
      canvas.line(x_of(mark.value - mark.margin), y, x_of(mark.value + mark.margin), y,
                  concat("stroke='", kColors[0], "' stroke-width='2'"));
    }
    canvas.dot(x_of(mark.value), y, 4, kColors[0]);
  }
  return canvas.svg(title, kWidth, bottom + 26);
}

std::string heat_figure(const HeatMaps& maps) {
  constexpr double kLeft = 64;
  constexpr double kCellWidth = 44;
  constexpr double kCellHeight = 22;
  Scale scale;
  for (const Series& panel : maps.panels) {
    for (const double value : panel.values) scale.include(value);
  }
  const size_t columns = maps.x_names.size();
  const double width = kLeft + kCellWidth * static_cast<double>(columns) + 16;
  const double height = kCellHeight * static_cast<double>(maps.y_names.size()) + 58;
  const size_t across = std::clamp<size_t>(static_cast<size_t>(2.05 * kWidth / width), 1, maps.panels.size());

  Canvas canvas;
  double top = 0;
  for (size_t index = 0; index < maps.panels.size(); ++index) {
    const size_t band = index / across;
    const double left = kLeft + width * static_cast<double>(index % across);
    top = kTop + 18 + height * static_cast<double>(band);
    canvas.text(left, top - 6, maps.panels[index].name, "font-weight='bold'");
    canvas.text(left - 6, top - 6, maps.y_label, "text-anchor='end' font-style='italic' font-size='9'");
    canvas.text(left, top + height - 32, maps.x_label, "font-style='italic' font-size='9'");
    for (size_t cell = 0; cell < maps.panels[index].values.size(); ++cell) {
      const size_t row = cell / columns;
      const double x = left + kCellWidth * static_cast<double>(cell % columns);
      const double y = top + kCellHeight * static_cast<double>(row);
      const double value = maps.panels[index].values[cell];
      const double share = maps.higher_is_better ? scale.share(value) : 1 - scale.share(value);
      canvas.box(x, y, kCellWidth - 1, kCellHeight - 1, std::isnan(value) ? "#f6d9c8" : heat_color(share));
      canvas.text(x + kCellWidth / 2, y + 15, fixed_text(value, std::abs(value) < 10 && !maps.counts ? 3 : 0),
                  !std::isnan(value) && share > 0.55 ? "text-anchor='middle' fill='white'" : kCentered);
      if (cell % columns == 0) canvas.text(left - 6, y + 15, short_label(maps.y_names[row], 9), kEnding);
      if (row + 1 == maps.y_names.size()) {
        canvas.text(x + kCellWidth / 2, y + kCellHeight + 11, short_label(maps.x_names[cell % columns], 8),
                    "text-anchor='middle' font-size='9'");
      }
    }
  }
  return canvas.svg(maps.title, std::max(kWidth, width * static_cast<double>(across)), top + height - 20);
}

}  // namespace napgnn
