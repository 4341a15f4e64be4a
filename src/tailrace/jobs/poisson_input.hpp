#pragma once

#include <array>
#include <string>
#include <vector>

#include "tailrace/case/poisson_case.hpp"
#include "tailrace/compute/buffer.hpp"

namespace tailrace::jobs {

/// The arrays of a case, read and on their device. Each rank has its own slab of them.
class PoissonInput {
 public:
  /// All ranks call it. Throws InputError.
  PoissonInput(const PoissonCase& c, const Device& device);

  /// Its arrays last until `release`.
  [[nodiscard]] const poisson::Problem& problem() const { return problem_; }
  [[nodiscard]] const poisson::Options& options() const { return options_; }
  /// As NumPy has it.
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  [[nodiscard]] std::vector<std::int64_t> own_shape() const;
  [[nodiscard]] bool has_picture() const { return has_picture_; }
  [[nodiscard]] bool came_from_gpu() const { return came_from_gpu_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  void release() { arrays_ = {}; }

 private:
  void read(const PoissonCase& c);
  [[nodiscard]] Buffer<double> read_array(const std::filesystem::path& path, const std::string& name);
  [[nodiscard]] Buffer<double> read_picture(const std::filesystem::path& path, io::Held held, const std::string& name,
                                            double absent);
  void take_shape(const std::vector<std::int64_t>& shape, const std::string& name);
  void segment(const PoissonCase& c);
  void require_memory() const;

  Device device_;
  poisson::Problem problem_;
  poisson::Options options_;
  std::vector<std::int64_t> shape_;
  std::string shape_from_;
  bool has_picture_ = false, came_from_gpu_ = false;
  std::vector<std::string> notes_;
  std::array<Buffer<double>, 3> arrays_;  ///< source, conductivity, fixed
};

/// The bytes that a solve of that many cells needs on its device, at the most that is usual.
[[nodiscard]] constexpr double poisson_memory(double cells, bool plain) { return cells * (plain ? 42 : 80); }

}  // namespace tailrace::jobs
