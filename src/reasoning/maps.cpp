#include "reasoning/maps.hpp"

#include "core/hash.hpp"
#include "ops/dense.hpp"
#include "ops/parts.hpp"

namespace napgnn::reasoning {
namespace {

Tensor last_unit(const Tensor& encoding) {
  std::vector<float> column(encoding.rows() - 1);
  column.push_back(1);
  return {encoding.backend(), encoding.rows(), 1, column};
}

}  // namespace

Map MapMaker::next(int64_t in, int64_t out, int64_t fan_in, float bias) {
  const int index = count_++;
  return named(index == 0 ? stem_ : stem_ + "_" + std::to_string(index), in, out, fan_in, bias);
}

Map MapMaker::named(const std::string& name, int64_t in, int64_t out, int64_t fan_in, float bias) const {
  Map map = {parameters_.matrix(name + ".w", in, out, in, section_),
             parameters_.constant(name + ".b", out, bias, section_)};
  Random random(seed_, Stream::kWeights, Hash().add(name).value());
  const double deviation = 1 / std::sqrt(static_cast<double>(fan_in > 0 ? fan_in : in));
  std::vector<float> values(in * out);
  for (float& value : values) {
    double draw = random.normal();
    while (std::abs(draw) > 2) draw = random.normal();
    value = static_cast<float>(deviation * draw);
  }
  map.weight.assign(values);
  return map;
}

Folding::Folding(Tensor x, Tensor g, Tensor e)
    : x_(std::move(x)),
      g_(std::move(g)),
      e_(std::move(e)),
      node_unit_(last_unit(x_)),
      pair_unit_(last_unit(e_)) {}

Tensor Folding::fold(const Tensor& encoding, const Tensor& unit, const Map& map) const {
  return add(affine(encoding, take_rows(map.weight, 0, x_.cols())), affine(unit, map.bias));
}

Tensor Folding::of_nodes(const Map& map, const Map* of_g) const {
  const Tensor own = fold(x_, node_unit_, map);
  return join_rows({of_g ? add(own, of_graph(*of_g)) : own, rest(map)});
}

Tensor Folding::of_graph(const Map& map) const { return fold(g_, node_unit_, map); }

Tensor Folding::of_pairs(const Map& map) const { return fold(e_, pair_unit_, map); }

Tensor Folding::rest(const Map& map) const {
  const int64_t dim = x_.cols();
  return map.weight.rows() > dim ? take_rows(map.weight, dim, map.weight.rows() - dim) : Tensor();
}

}  // namespace napgnn::reasoning
