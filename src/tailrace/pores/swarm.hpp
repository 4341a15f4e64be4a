#pragma once

#include <vector>

#include "tailrace/compute/atomic.hpp"
#include "tailrace/pores/stokes.hpp"
#include "tailrace/pores/tracer.hpp"

namespace tailrace::pores {

/// The flow through the faces of each pore, without divergence, so that tracers stay evenly spread.
struct Current {
  /// `space` is the part of the flow's own that percolates through faces. It must outlive this. All ranks call it.
  Current(const PoreSpace& space, const PoreSpace& of_flow, const Flow& flow, int axis, bool periodic);

  const PoreSpace& pores;
  int along;
  Edges edges;
  Buffer<particles::CellFlow> faces;  ///< of this rank's own pores
  Vec3 mean;                          ///< over the pores of all ranks
  Buffer<Facing> places;
  Buffer<Openings::Entry> inflows, short_of_flow, lone_inlets, lone_outlets;

 private:
  void list_openings();
};

/// Tracers on a current, each on the rank that owns its pore. All ranks call each function that does not say otherwise.
class Swarm {
 public:
  enum class Start : std::uint8_t {
    everywhere,
    at_inlet  ///< in proportion to the inflow; each stops when it has passed the far end
  };
  struct Settings {
    Start start;
    int count;  ///< of all ranks
    std::uint64_t seed;
    double speed, diffusivity;  ///< in voxels and steps; the speed is the mean
  };

  Swarm(const Current& current, const Settings& settings);

  void advance_to(int step);
  /// Those of an equal share of the tracers, wherever they are now: always the same ones, in the same order.
  [[nodiscard]] std::vector<Vec3> positions() const;
  /// These two are of the tracers on this rank, and are not collective.
  [[nodiscard]] std::vector<Tracer> tracers() const { return download(tracers_, 0, count_); }
  /// The steps in which they have passed the far end, in order.
  [[nodiscard]] std::vector<int> arrivals() const;

 private:
  [[nodiscard]] std::vector<Tracer> download(const Buffer<Tracer>& list, int first, int end) const;
  template <class Visit>
  void visit_tracers(Visit visit) const;
  /// That of the tracers from `first` on.
  [[nodiscard]] Journey journey_from(int first);
  void travel(int first);
  /// Takes out the tracers from `resting` on that are for other ranks, and adds to `resting` those that are done.
  [[nodiscard]] std::vector<Tracer> sort_out(int& resting);
  void hand_over(const std::vector<Tracer>& leaving);

  Device device_;
  const Slabs& slabs_;
  int total_, count_ = 0;
  Buffer<Tracer> tracers_, sorted_;  ///< with room to spare
  Buffer<Counter> cursors_;
  Journey journey_;
};

}  // namespace tailrace::pores
