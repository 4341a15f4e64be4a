// The ranks of MPI. Each wait for another rank also listens for a rank that has failed.
#include "tailrace/compute/world.hpp"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/courier.hpp"
#include "tailrace/compute/mpi/outboxes.hpp"
#include "tailrace/compute/mpi/partition.hpp"

namespace tailrace {
namespace {

/// Messages go in pieces, so that on the way through the host their copies overlap.
constexpr std::size_t piece_bytes = Outboxes::slot_bytes;
/// A smaller piece is sooner copied by MPI than left in an outbox and acknowledged.
constexpr std::size_t least_boxed_bytes = 32 << 10;
/// Every MPI has that many.
constexpr int tags = 32767;

/// It asks the library that is loaded, which need not be the one that the program was built with.
/// Some say yes although their transport cannot do it, so the user has the last word.
bool is_cuda_aware() {
  if (std::getenv("TAILRACE_PINNED_HALOS") != nullptr) return false;
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

class MpiWorld final : public World {
 public:
  MpiWorld() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_dup(MPI_COMM_WORLD, &control_);
    MPI_Comm_dup(MPI_COMM_WORLD, &receipts_);
    MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, control_, &alarm_);
    sent_.resize(size_), received_.resize(size_);
    cuda_aware_ = is_cuda_aware();
    share_node();
  }

  ~MpiWorld() override {
    courier_.reset();
    if (alarm_ != MPI_REQUEST_NULL) withdraw(alarm_);
    MPI_Finalize();
  }
  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] Node node() const override { return node_; }

  [[nodiscard]] std::unique_ptr<Transfer> start(const Device& device, std::vector<Message> sent,
                                                std::vector<Message> received) const override {
    if (halted_) throw Halted();
    return std::make_unique<Flight>(*this, device, pieces(sent, sent_), pieces(received, received_));
  }

  [[nodiscard]] std::vector<int> partition(std::span<const int> starts, std::span<const int> neighbors) const override {
    return partition_graph(starts, neighbors, size_);
  }

  // No rank may free memory that another could still read or write, so all stop receiving before any goes on.
  void halt() const override {
    if (std::exchange(halted_, true)) return;
    for (Flight* flight : flights_) flight->withdraw_receives();
    const bool first_to_fail = alarm_ != MPI_REQUEST_NULL;
    for (int other = 0; other < size_ && first_to_fail; ++other) signal(other, 0, control_);
    MPI_Request met = MPI_REQUEST_NULL;
    MPI_Ibarrier(control_, &met);
    static_cast<void>(poll({&met, 1}, false));
  }

  [[nodiscard]] Ending agree(const Ending& own) const override {
    const int claim = own.error.empty() ? size_ : rank_;
    int speaker = 0;
    MPI_Allreduce(&claim, &speaker, 1, MPI_INT, MPI_MIN, control_);
    Ending ending = own;
    std::array heading{own.status, static_cast<int>(own.error.size())};
    MPI_Bcast(heading.data(), 2, MPI_INT, speaker % size_, control_);
    ending.status = heading[0], ending.error.resize(heading[1]);
    MPI_Bcast(ending.error.data(), heading[1], MPI_CHAR, speaker % size_, control_);
    return ending;
  }

  [[nodiscard]] std::string describe() const override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    return std::string(text.data(), std::strcspn(text.data(), ",\n")) + (cuda_aware_ ? ", CUDA-aware" : "");
  }

 protected:
  void all_gather(const void* own, void* all, std::size_t bytes) const override {
    collect(MPI_Iallgather, own, bytes, all, bytes);
  }
  void all_to_all(const void* given, void* taken, std::size_t bytes) const override {
    collect(MPI_Ialltoall, given, bytes * size_, taken, bytes);
  }

 private:
  struct Piece : Message {
    int tag;
  };

  /// On the host it is under way from the start. On a GPU the kernels are, and the host does all this beside them.
  class Flight final : public Transfer {
   public:
    Flight(const MpiWorld& world, const Device& device, std::vector<Piece> sent, std::vector<Piece> received)
        : world_(world),
          sent_(std::move(sent)),
          received_(std::move(received)),
          requests_(received_.size() + sent_.size(), MPI_REQUEST_NULL),
          courier_(requests_.empty() ? nullptr : world.courier_for(device)) {
      if (courier_ != nullptr) {
        courier_->follow_kernels();
      } else {
        post_all();
        // A rank that comes second takes its halo at once, or the first would have to wait for its whole pass.
        int done = 0;
        MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
      }
      world.flights_.insert(this);
    }
    /// Only an exception leaves one unfinished.
    ~Flight() override {
      if (!finished_) world_.halt();
      world_.flights_.erase(this);
    }
    Flight(const Flight&) = delete;
    Flight& operator=(const Flight&) = delete;

    void finish() override {
      if (finished_) return;
      if (courier_ != nullptr && world_.cuda_aware_) {
        courier_->wait();
        post_all();
      } else if (courier_ != nullptr) {
        relay();
      }
      world_.await(requests_);
      finished_ = true;
    }

    void withdraw_receives() {
      for (MPI_Request& request : std::span(requests_).first(received_.size())) {
        if (request != MPI_REQUEST_NULL) withdraw(request);
      }
      for (MPI_Request& request : awaited_receipts_) {
        if (request != MPI_REQUEST_NULL) withdraw(request);
      }
    }

   private:
    void receive(std::size_t i, void* to) {
      const Piece& p = received_[i];
      MPI_Irecv(to, static_cast<int>(p.bytes), MPI_BYTE, p.peer, p.tag, MPI_COMM_WORLD, &requests_[i]);
    }
    void send(std::size_t i, const void* from) {
      const Piece& p = sent_[i];
      MPI_Isend(from, static_cast<int>(p.bytes), MPI_BYTE, p.peer, p.tag, MPI_COMM_WORLD,
                &requests_[received_.size() + i]);
    }

    void post_all() {
      for (std::size_t i = 0; i < received_.size(); ++i) receive(i, received_[i].data);
      for (std::size_t i = 0; i < sent_.size(); ++i) send(i, sent_[i].data);
    }

    /// Through pinned memory. A large piece for a rank of the same machine waits in the outbox, and its message only
    /// names the slot.
    void relay() {
      std::vector<std::size_t> places{0};
      for (const std::vector<Piece>* list : {&received_, &sent_}) {
        for (const Piece& piece : *list) places.push_back(places.back() + piece.bytes);
      }
      std::byte* room = courier_->room(places.back());
      for (std::size_t i = 0; i < received_.size(); ++i) receive(i, room + places[i]);
      for (std::size_t i = 0; i < sent_.size(); ++i) send_from_gpu(i, room + places[received_.size() + i]);
      std::vector<const Piece*> taken;
      for (std::size_t i = 0; i < received_.size(); ++i) {
        if (deliver_to_gpu(i, room + places[i])) taken.push_back(&received_[i]);
      }
      courier_->wait();
      for (const Piece* p : taken) signal(p->peer, p->tag, world_.receipts_);
      world_.await(awaited_receipts_);
    }

    void send_from_gpu(std::size_t i, std::byte* room) {
      Piece& p = sent_[i];
      const int slot = static_cast<int>(awaited_receipts_.size());
      const bool boxed = p.bytes >= least_boxed_bytes && slot < Outboxes::slots && world_.outboxes_->has(p.peer);
      courier_->copy(boxed ? pinned_slot(world_.rank_, slot) : room, p.data, p.bytes);
      courier_->wait();
      if (boxed) {
        MPI_Irecv(nullptr, 0, MPI_BYTE, p.peer, p.tag, world_.receipts_, &awaited_receipts_.emplace_back());
        std::memcpy(room, &slot, p.bytes = sizeof(slot));
      }
      send(i, room);
    }

    /// Returns whether it came by the outbox.
    bool deliver_to_gpu(std::size_t i, const std::byte* room) {
      const Piece& p = received_[i];
      MPI_Status status{};
      world_.await({&requests_[i], 1}, &status);
      int bytes = 0, slot = 0;
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      const bool boxed = std::cmp_less(bytes, p.bytes);
      if (boxed) std::memcpy(&slot, room, sizeof(slot));
      courier_->copy(p.data, boxed ? pinned_slot(p.peer, slot) : room, p.bytes);
      return boxed;
    }

    std::byte* pinned_slot(int rank, int index) {
      std::byte* slot = world_.outboxes_->slot(rank, index);
      courier_->pin(slot, Outboxes::slot_bytes);
      return slot;
    }

    const MpiWorld& world_;
    std::vector<Piece> sent_, received_;
    std::vector<MPI_Request> requests_;  ///< the receives, and then the sends
    std::vector<MPI_Request> awaited_receipts_;
    Courier* courier_;
    bool finished_ = false;
  };

  static void signal(int peer, int tag, MPI_Comm channel) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, peer, tag, channel, &request);
    MPI_Request_free(&request);
  }

  static void withdraw(MPI_Request& receive) {
    MPI_Cancel(&receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
  }

  /// Their tags count them for each peer, so that they match in whatever order they are posted.
  static std::vector<Piece> pieces(const std::vector<Message>& messages, std::vector<int>& counts) {
    std::vector<Piece> all;
    for (const Message& m : messages) {
      for (std::size_t at = 0; at < m.bytes; at += piece_bytes) {
        counts[m.peer] = (counts[m.peer] + 1) % tags;
        all.push_back(
            {{m.peer, static_cast<std::byte*>(m.data) + at, std::min(piece_bytes, m.bytes - at)}, counts[m.peer]});
      }
    }
    return all;
  }

  /// A core that several ranks may run on counts for each as its part.
  void share_node() {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &node_.rank);
    MPI_Comm_size(node, &node_.size);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof(own), &own);
    std::vector<int> users(CPU_SETSIZE);
    for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &own) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    if (built_with_cuda) outboxes_ = std::make_unique<Outboxes>(node, rank_);
    MPI_Comm_free(&node);
    double cores = 1e-9;
    for (int core = 0; core < CPU_SETSIZE; ++core) cores += CPU_ISSET(core, &own) ? 1.0 / users[core] : 0;
    node_.cores = std::max(static_cast<int>(cores), 1);
    crowded_ = cores < 1;
  }

  Courier* courier_for([[maybe_unused]] const Device& device) const {
    if constexpr (built_with_cuda) {
      if (device.is_gpu() && !courier_) courier_ = make_courier(device);
      if (device.is_gpu()) return courier_.get();
    }
    return nullptr;
  }

  /// A collective cannot be withdrawn, so it works on memory that outlives a failure.
  template <class Call>
  void collect(Call call, const void* from, std::size_t from_bytes, void* to, std::size_t each) const {
    if (halted_) throw Halted();
    shared_.resize(from_bytes + each * size_);
    std::memcpy(shared_.data(), from, from_bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    const int count = static_cast<int>(each);
    call(shared_.data(), count, MPI_BYTE, shared_.data() + from_bytes, count, MPI_BYTE, MPI_COMM_WORLD, &request);
    await({&request, 1});
    std::memcpy(to, shared_.data() + from_bytes, each * size_);
  }

  void await(std::span<MPI_Request> requests, MPI_Status* statuses = MPI_STATUSES_IGNORE) const {
    if (!halted_ && poll(requests, true, statuses)) return;
    halt();
    throw Halted();
  }

  /// False if it is `wary`, and another rank has failed. A long wait leaves the core to others.
  [[nodiscard]] bool poll(std::span<MPI_Request> requests, bool wary,
                          MPI_Status* statuses = MPI_STATUSES_IGNORE) const {
    const double patience = crowded_ ? 2e-5 : 5e-4;
    for (const Stopwatch watch;;) {
      int done = 0;
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses);
      if (done != 0) return true;
      if (wary) MPI_Test(&alarm_, &done, MPI_STATUS_IGNORE);
      if (done != 0) return false;
      if (const double waited = watch.seconds(); waited > patience)
        std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 64, 1e-3)));
    }
  }

  int rank_ = 0, size_ = 1;
  Node node_;
  bool crowded_ = false, cuda_aware_ = false;
  MPI_Comm control_ = MPI_COMM_NULL;   ///< for failures and the end
  MPI_Comm receipts_ = MPI_COMM_NULL;  ///< for what has been taken from an outbox
  std::unique_ptr<Outboxes> outboxes_;
  mutable MPI_Request alarm_ = MPI_REQUEST_NULL;
  mutable bool halted_ = false;
  mutable std::vector<int> sent_, received_;
  mutable std::vector<std::byte> shared_;
  mutable std::set<Flight*> flights_;
  mutable std::unique_ptr<Courier> courier_;
};

}  // namespace

std::unique_ptr<World> start_mpi() { return std::make_unique<MpiWorld>(); }

}  // namespace tailrace
