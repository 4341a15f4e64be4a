#include "stencil/rules.hpp"
#include "tailrace/stencil/stencil.hpp"

namespace tailrace::test {

template <class Rule>
void iterate_rule(const Device& device, const stencil::Pass<float, 2, Rule::outputs>& all) {
  stencil::iterate(device, Rule{}, all.domain, all.steps, all.in, all.out);
}

template void iterate_rule<Coupled2d>(const Device&, const stencil::Pass<float, 2, 2>&);
template void iterate_rule<Driven3d>(const Device&, const stencil::Pass<float, 2, 1>&);
template void iterate_rule<Driven4d>(const Device&, const stencil::Pass<float, 2, 1>&);

}  // namespace tailrace::test
