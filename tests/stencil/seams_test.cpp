// Stencils on slabs against the whole array.
#include "tailrace/stencil/seams.hpp"

#include <gmock/gmock.h>

#include "stencil/plain_stencil.hpp"
#include "stencil/rules.hpp"
#include "support/backends.hpp"
#include "support/thread_ranks.hpp"
#include "tailrace/error.hpp"

namespace tailrace::test {
namespace {

using stencil::Domain;
using stencil::Shape;

struct Arrays {
  Extent cells;
  stencil::Edges edges;
  int thinnest;  ///< of the slabs

  /// `work(device, domain, first, second)` is given two arrays, and returns a third.
  template <class Work>
  [[nodiscard]] std::vector<float> on(int count, const Device& device, Work work) const {
    const std::vector<float> first = pattern<float>(Shape::of(cells), 37),
                             second = pattern<float>(Shape::of(cells), 59);
    if (count == 1)
      return work(device, Domain{Shape::of(cells), edges}, Buffer<float>(device, first), Buffer<float>(device, second));
    return on_ranks(count, device, [&](const Device& own) {
      stencil::Seams seams(Slabs(ranks(own), cells, {.thinnest = thinnest}));
      const auto slab = [&](std::span<const float> all) {
        return Buffer<float>(own, all.subspan(cells.index(seams.slabs().origin()), seams.slabs().size().count()));
      };
      return ranks(own).collected(work(own, seams.domain(edges), slab(first), slab(second)));
    });
  }
};

Arrays pick_arrays(int dimensions, int count, int thinnest) {
  Extent cells{pick(1, 40), pick(1, 9)};
  cells[dimensions - 1] = count * thinnest + pick(0, pick(0, 1) == 0 ? 5 : 150);
  const auto edge = [] { return static_cast<stencil::Edge>(pick(0, 4)); };
  return {cells, {edge(), edge(), edge(), edge(), 0.75}, thinnest};
}

auto correlation(const stencil::Weights& weights, int steps) {
  return [=](const Device& device, const Domain& domain, const Buffer<float>& in, const Buffer<float>& /*unused*/) {
    Buffer<float> out(device, in.size());
    correlate(device, weights, domain, in.data(), out.data(), steps);
    return out.download();
  };
}

using Seams = OnBackend;

TEST_P(Seams, WeightsGiveTheBitsOfOneRank) {
  check_property(150, [&] {
    const int dimensions = pick(2, 3), count = pick(2, 4);
    const bool usual = pick(0, 1) == 0;
    stencil::Weights weights;
    for (int a = 0; a < dimensions; ++a) weights.shape[a] = usual ? 3 : pick(1, 5);
    weights.values = pattern<double>(weights.shape, 59);
    for (double& value : weights.values) value *= 2 / static_cast<double>(weights.shape.count());
    const Arrays arrays = pick_arrays(dimensions, count, usual ? 2 : 4);
    const auto work = correlation(weights, pick(0, 20));
    RC_ASSERT(arrays.on(count, device, work) == arrays.on(1, device, work));
  });
}

template <class Rule>
void check_rule(const Device& device) {
  check_property(40, [&] {
    const int count = pick(2, 4), steps = pick(1, 20);
    const auto work = [&](const Device& own, const Domain& domain, const Buffer<float>& u, const Buffer<float>& v) {
      std::array<Buffer<float>, Rule::outputs> out;
      stencil::Pass<float, 2, Rule::outputs> all{domain, {u.data(), v.data()}, {}, steps};
      for (int k = 0; k < Rule::outputs; ++k) all.out[k] = (out[k] = Buffer<float>(own, u.size())).data();
      iterate_rule<Rule>(own, all);
      return out.back().download();
    };
    const Arrays arrays = pick_arrays(Rule::dimensions, count, 2);
    RC_ASSERT(arrays.on(count, device, work) == arrays.on(1, device, work));
  });
}

TEST_P(Seams, RulesOverTwoArraysGiveTheBitsOfOneRank) {
  check_rule<Coupled2d>(device);
  check_rule<Driven3d>(device);
}

TEST_P(Seams, RefuseASlabThinnerThanTwiceTheReach) {
  const Arrays arrays{{5, 7}, {}, 1};
  EXPECT_THAT([&] { return arrays.on(2, device, correlation({{1, 5}, {1, 1, 1, 1, 1}}, 1)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("3 layers along y, and the stencil needs 4")));
}

INSTANTIATE_TEST_SUITE_P(, Seams, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
