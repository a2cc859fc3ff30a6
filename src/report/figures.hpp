#pragma once

#include <string>
#include <vector>

// Each figure is a whole SVG document, which may also stand inside a page. A value that is NaN is not drawn.

namespace napgnn {

/// `text` as the content of an element or an attribute. Bytes that XML forbids become U+FFFD.
std::string markup_text(const std::string& text);

/// With this many decimals, or a dash for NaN.
std::string fixed_text(double value, int decimals);

struct Series {
  std::string name;
  std::vector<double> values;
  std::vector<std::pair<double, double>> band;  ///< For a line: empty, or what is shaded at each place.
};

struct LineChart {
  std::string title, x_label;
  std::vector<std::string> x_names;  ///< The places along the axis, evenly spaced.
  std::vector<Series> lines;
  bool logarithmic = false;
  std::vector<std::string> x_notes;  ///< Empty, or a second line for each place.
};

std::string line_figure(const LineChart& chart);

/// Lines through points (x, y) of the unit square.
struct SquareChart {
  struct Line {
    std::string name;
    std::vector<std::pair<double, double>> points;
  };

  std::string title, x_label, y_label;
  std::vector<Line> lines;
  bool diagonal = false;  ///< It also marks each point.
};

std::string square_figure(const SquareChart& chart);

/// A node in the middle, and others on rings around it.
struct RingChart {
  struct Node {
    std::string name;
    int ring = 0;
    size_t parent = 0;  ///< One on the ring before, near which it is drawn.
  };
  struct Edge {
    size_t from, to;
    double effect;  ///< Its size gives the width, and its sign the colour. 0 is a thin grey line.
    bool arrow;
  };

  std::string title;
  std::vector<Node> nodes;  ///< The middle one first, and each after its parent.
  std::vector<Edge> edges;
};

std::string ring_figure(const RingChart& chart);

struct Mark {
  std::string name;
  double value;
  double margin = 0;
};

/// A row a mark: a dot with its interval, or with `bars` a bar from 0.
std::string mark_figure(const std::string& title, const std::vector<Mark>& marks, bool bars, int decimals);

struct HeatMaps {
  std::string title, x_label, y_label;
  std::vector<std::string> x_names, y_names;
  std::vector<Series> panels;  ///< [y, x] each. They share one scale, on which darker is better.
  bool higher_is_better = true;
  bool counts = false;  ///< The values are whole numbers.
};

std::string heat_figure(const HeatMaps& maps);

}  // namespace napgnn
