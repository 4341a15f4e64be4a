// The permeability of a slit, which is its porosity times h²/12.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <tailrace/tailrace.hpp>

int main() try {
  constexpr std::int64_t side = 20, gap = 16;
  std::vector<std::uint8_t> voxels(side * side * side);
  std::fill_n(voxels.begin(), gap * side * side, 255);

  const tailrace::Result result = tailrace::run({"pores", "slit.npy", "--voxel", "1um", "--axes", "x", "--periodic"},
                                                {{"slit.npy", tailrace::Array::of(voxels.data(), {side, side, side})}});
  const double found = result.figure("pores.x.permeability").value_or(0), exact = 0.8 * 16e-6 * 16e-6 / 12;
  const std::span<const float> velocity = result.fields.at("velocity").values<float>();
  std::cout << found << " m^2, against " << exact << "; at most " << std::ranges::max(velocity) << " m/s\n";
  return result.status == tailrace::Result::Status::ok && std::abs(found / exact - 1) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
