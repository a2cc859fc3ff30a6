#include <numbers>

#include "core/fail.hpp"
#include "datasets/generators/clrs/recipe.hpp"

namespace napgnn::clrs {
namespace {

struct Points {
  std::vector<double> x, y;

  int size() const { return count_of(x); }

  /// Positive if a, b, c turn left.
  double cross(int a, int b, int c) const {
    return (x[b] - x[a]) * (y[c] - y[a]) - (y[b] - y[a]) * (x[c] - x[a]);
  }

  bool in_box(int a, int b, int c) const {
    return std::min(x[a], x[b]) <= x[c] && x[c] <= std::max(x[a], x[b]) && std::min(y[a], y[b]) <= y[c] &&
           y[c] <= std::max(y[a], y[b]);
  }

  /// The lowest point, and the leftmost of several.
  int anchor() const {
    int lowest = 0;
    for (int i = 1; i < size(); ++i) {
      if (std::pair(y[i], x[i]) < std::pair(y[lowest], x[lowest])) lowest = i;
    }
    return lowest;
  }

  void record(Trace& trace) const {
    trace.start(size());
    trace.input("x", kNodeScalar, x, "the point's first coordinate");
    trace.input("y", kNodeScalar, y, "its second coordinate");
  }
};

/// Two segments, which cross in half of the samples.
Points draw_segments(Draws& random) {
  const bool should_cross = random.coins(1, 0.5)[0] != 0;
  while (true) {
    Points points = {random.uniforms(4), random.uniforms(4)};
    const auto left = [&](int a, int b, int c) { return points.cross(a, b, c) > 0; };
    if ((left(0, 2, 3) != left(1, 2, 3) && left(0, 1, 2) != left(0, 1, 3)) == should_cross) return points;
  }
}

bool has_three_in_line(const Points& points) {
  constexpr double kFlat = 1e-12;
  for (int a = 0; a < points.size(); ++a) {
    for (int b = a + 1; b < points.size(); ++b) {
      for (int c = b + 1; c < points.size(); ++c) {
        if (std::abs(points.cross(a, b, c)) < kFlat) return true;
      }
    }
  }
  return false;
}

/// Uniform in the disk of radius 2.
Points draw_disk(Sampler& draw) {
  while (true) {
    const std::vector<double> angles = draw.random.uniforms(draw.size, 0, 2 * std::numbers::pi);
    Points points;
    for (const double angle : angles) {
      const double radius = 2 * std::sqrt(draw.random.uniform());
      points.x.push_back(radius * std::cos(angle));
      points.y.push_back(radius * std::sin(angle));
    }
    if (!has_three_in_line(points)) return points;
  }
}

Extent disk_extent(const Recipe& recipe, int size, const SamplerOptions& options) {
  constexpr int kMostPoints =
      4096;  // 10^10 triples. From about 20,000 on, some triple is nearly always flat.
  if (size > kMostPoints) {
    fail_usage(recipe.dataset_name(), ": size ", size, " is above ", kMostPoints,
               ", as the sampler tests every triple of points for lying in a line");
  }
  return dense_extent(recipe, size, options);
}

void segments_intersect(Trace& trace, Sampler& draw) {
  const Points points = draw_segments(draw.random);
  points.record(trace);
  int i = 0;
  int j = 0;
  int k = 0;
  std::vector<double> direction(4);
  std::vector<int> on_segment(4);
  trace.hint("i", kOneNode, &i, "one end of a segment");
  trace.hint("j", kOneNode, &j, "its other end");
  trace.hint("k", kOneNode, &k, "the point tested against it");
  trace.hint("dir", kNodeScalar, &direction,
             "the cross product that tells the point's side of the other segment");
  trace.hint("on_seg", kNodeMask, &on_segment, "the point is in the other segment's bounding box");
  trace.frame();
  bool touch = false;
  for (k = 0; k < 4; ++k) {
    i = k < 2 ? 2 : 0;
    j = i + 1;
    direction[k] = points.cross(i, k, j);
    on_segment[k] = points.in_box(i, j, k) ? 1 : 0;
    touch = touch || (direction[k] == 0 && on_segment[k] != 0);
    trace.frame();
  }
  const auto straddles = [&](int end) {
    return std::min(direction[end], direction[end + 1]) < 0 &&
           std::max(direction[end], direction[end + 1]) > 0;
  };
  trace.output("intersect", kGraphMask, touch || (straddles(0) && straddles(2)) ? 1 : 0,
               "the segments 0-1 and 2-3 meet");
}

constexpr const char* kHullMeaning = "the corners of the convex hull";

void graham_scan(Trace& trace, Sampler& draw) {
  enum Phase { kStart, kAnchor, kAngles, kPop, kPush };
  const Points points = draw_disk(draw);
  const int n = points.size();
  points.record(trace);
  int anchor = 0;
  std::vector<double> angle(n);
  std::vector<int> in_hull(n);
  std::vector<int> below = identity(n);
  int top = 0;
  int i = 0;
  int phase = kStart;
  trace.hint("best", kOneNode, &anchor, "the lowest point");
  trace.hint("atans", kNodeScalar, &angle, "the point's angle about the lowest one");
  trace.hint("in_hull_h", kNodeMask, &in_hull, "the points on the stack");
  trace.hint("stack_prev", kNodePointer, &below, "the point below on the stack, or itself");
  trace.hint("last_stack", kOneNode, &top, "the top of the stack");
  trace.hint("i", kOneNode, &i, "the point being added");
  trace.hint("phase", categorical(Location::kGraph, 5), &phase, "start, lowest point, angles, pop or push");
  const auto record = [&](Phase now) {
    phase = now;
    trace.frame();
  };

  record(kStart);
  anchor = top = i = points.anchor();
  in_hull[anchor] = 1;
  record(kAnchor);
  for (int v = 0; v < n; ++v)
    angle[v] = std::atan2(points.y[v] - points.y[anchor], points.x[v] - points.x[anchor]);
  record(kAngles);
  int pushed = 0;
  for (const int point : ascending(angle)) {
    if (point == anchor) continue;
    i = point;
    while (pushed >= 2 && points.cross(below[top], top, i) <= 0) {
      in_hull[top] = 0;
      top = std::exchange(below[top], top);
      record(kPop);
    }
    in_hull[i] = 1;
    below[i] = std::exchange(top, i);
    ++pushed;
    record(kPush);
  }
  trace.output("in_hull", kNodeMask, in_hull, kHullMeaning);
}

void jarvis_march(Trace& trace, Sampler& draw) {
  const Points points = draw_disk(draw);
  const int n = points.size();
  points.record(trace);
  const std::vector<int> pred = chain(n);
  std::vector<int> in_hull(n);
  int anchor = 0;
  int last = 0;
  int next = 0;
  int i = 0;
  int marching = 0;
  trace.hint("pred_h", kNodePointer, &pred, kChainMeaning);
  trace.hint("in_hull_h", kNodeMask, &in_hull, "the corners found so far");
  trace.hint("best", kOneNode, &anchor, "the lowest point");
  trace.hint("last_point", kOneNode, &last, "the last corner found");
  trace.hint("endpoint", kOneNode, &next, "the best candidate for the next corner");
  trace.hint("i", kOneNode, &i, "the point just tested");
  trace.hint("phase", categorical(Location::kGraph, 2), &marching, "start or march");
  trace.frame();
  marching = 1;
  anchor = next = points.anchor();
  while (in_hull[next] == 0) {
    in_hull[next] = 1;
    last = next;
    next = i = 0;
    trace.frame();
    for (; i < n; ++i) {
      if (next == last || (i != last && i != next && points.cross(last, next, i) <= 0)) next = i;
      trace.frame();
    }
  }
  trace.output("in_hull", kNodeMask, in_hull, kHullMeaning);
}

}  // namespace

std::vector<Recipe> geometry_recipes() {
  return {
      {.name = "segments_intersect",
       .summary = "tells whether two segments meet; always four nodes",
       .run = segments_intersect,
       .extent = [](const Recipe& recipe, int,
                    const SamplerOptions& options) { return dense_extent(recipe, 4, options); },
       .evaluation_factor = 64},
      {.name = "graham_scan",
       .summary = "finds a convex hull with a stack",
       .run = graham_scan,
       .frames = [](Extent e) { return 2 * e.n + 2; },
       .extent = disk_extent,
       .min_size = 3},
      {.name = "jarvis_march",
       .summary = "finds a convex hull by wrapping",
       .run = jarvis_march,
       // The hull of n points in a disk has about 3.4 times the cube root of n corners.
       .frames = [](Extent e) { return 4 * std::cbrt(e.n) * (e.n + 1); },
       .extent = disk_extent,
       .min_size = 3,
       .constant_pred = true},
  };
}

}  // namespace napgnn::clrs
