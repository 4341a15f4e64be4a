// Tailrace's public interface: this header and those that it includes. docs/cpp.md has examples.
// Every function throws InputError for a fault in what it is given, and std::bad_alloc if memory runs out.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/inputs.hpp"
#include "tailrace/result.hpp"

namespace tailrace {

/// The words of a command after `tailrace`: {"pores", "rock.tif", "--voxel", "5.3um"}.
using Arguments = std::vector<std::string>;

/// Carries out tunnel, mixer, pores, poisson, species or run. Nothing is written unless --out is given.
/// A run that diverges, does not converge or is stopped says so in its status.
[[nodiscard]] TAILRACE_PUBLIC Result run(const Arguments& arguments, const Files& files = {},
                                         const Monitor& monitor = {});

/// A flow that its caller steps, reads and changes. It is for one thread at a time.
class TAILRACE_PUBLIC Simulation {
 public:
  /// From the words of `tunnel`, or of `run` with a case that has no species. Their end and their output are ignored.
  explicit Simulation(const Arguments& arguments, const Files& files = {}, const Monitor& monitor = {});
  ~Simulation();
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;

  [[nodiscard]] std::int64_t steps() const;
  /// In seconds.
  [[nodiscard]] double time_step() const;

  /// Makes that many steps, or fewer if it is stopped or diverges. Returns why it has diverged, or nothing.
  [[nodiscard]] std::optional<std::string> advance(std::int64_t count, const Monitor& monitor = {});

  /// Each part brings those before it.
  enum class Part : std::uint8_t { figures, fields, pictures };
  /// Of this moment.
  [[nodiscard]] Result read(Part part = Part::fields);

  /// Puts the fluid in equilibrium with arrays that broadcast to the fields. One that is left out stays as it is.
  void set_flow(const std::optional<Array>& velocity, const std::optional<Array>& pressure = {});

  /// Takes TOML with any of [fluid], [boundary], [flow] acceleration and [[geometry.solid]], as a case file has them.
  /// The grid, the step and the flow stay. If it throws, nothing has changed.
  void change(std::string_view toml, const Files& files = {}, const Monitor& monitor = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct StencilOptions {
  /// "clamp", "mirror", "reflect", "wrap" or "constant": one for all axes, or one for each, in the array's order.
  std::vector<std::string> boundary = {"reflect"};
  double value = 0;  ///< beyond a constant edge
  std::int64_t steps = 1;
  std::string device = "auto";
  int threads = 0;  ///< 0 for all
};

/// The sum of weight × neighbour, `steps` times over, for 1 to 4 axes. The result lies where `values` does. It is of
/// float for reals of up to 32 bits, and else of double. If it is stopped, it has no data.
[[nodiscard]] TAILRACE_PUBLIC Array correlate(const Array& values, const Array& weights,
                                              const StencilOptions& options = {}, const Monitor& monitor = {});

}  // namespace tailrace
