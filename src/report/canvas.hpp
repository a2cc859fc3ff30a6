#pragma once

// What the figures are drawn on.

#include <array>
#include <sstream>

#include "core/fail.hpp"
#include "report/figures.hpp"

namespace napgnn {

// Okabe and Ito's colours, which colour-blind readers can tell apart. Past them, lines are dashed.
inline constexpr std::array<const char*, 7> kColors = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                       "#e69f00", "#56b4e9", "#222222"};
inline constexpr double kWidth = 520;
inline constexpr double kTop = 40;

inline constexpr double kLetterWidth = 6.2;

/// At most that many letters, with an ellipsis for the rest.
std::string short_label(const std::string& text, size_t most);

class Canvas {
 public:
  void text(double x, double y, const std::string& words, const char* style = "") {
    body_ << "<text x='" << x << "' y='" << y << "' " << style << ">" << markup_text(words) << "</text>";
  }
  void line(double x1, double y1, double x2, double y2, const std::string& style) {
    body_ << "<path d='M" << x1 << " " << y1 << "L" << x2 << " " << y2 << "' " << style << "/>";
  }
  void box(double x, double y, double width, double height, const std::string& fill) {
    body_ << "<rect x='" << x << "' y='" << y << "' width='" << width << "' height='" << height << "' fill='"
          << fill << "'/>";
  }
  void dot(double x, double y, double radius, const char* fill) {
    body_ << "<circle cx='" << x << "' cy='" << y << "' r='" << radius << "' fill='" << fill << "'/>";
  }
  void area(const std::string& corners, const char* fill, double opacity) {
    body_ << "<polygon points='" << corners << "' fill='" << fill << "' opacity='" << opacity << "'/>";
  }
  void path(const std::string& steps, const std::string& style) {
    body_ << "<path fill='none' d='" << steps << "' " << style << "/>";
  }

  std::string svg(const std::string& title, double width, double height) {
    text(12, 22, title, "font-weight='bold' font-size='13'");
    return concat("<svg xmlns='http://www.w3.org/2000/svg' width='", width, "' height='", height,
                  "' viewBox='0 0 ", width, " ", height,
                  "' font-family='sans-serif' font-size='11' role='img'><title>", markup_text(title),
                  "</title><rect width='100%' height='100%' fill='white'/>", body_.str(), "</svg>\n");
  }

 private:
  std::ostringstream body_;
};

inline constexpr const char* kCentered = "text-anchor='middle'";
inline constexpr const char* kEnding = "text-anchor='end'";
inline constexpr const char* kGridLine = "stroke='#e2e2e2'";

}  // namespace napgnn
