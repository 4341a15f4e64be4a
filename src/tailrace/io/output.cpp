#include "tailrace/io/output.hpp"

#include <fmt/format.h>

#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/vtk_pieces.hpp"

namespace tailrace::io {
namespace {

/// [z, y, x, component], without the axes that a plane or a scalar lacks.
Array gathered(const Grid& grid, const FieldSource& field, int threads) {
  constexpr std::int64_t block = 1 << 18;
  const std::int64_t cells = grid.cells.count();
  const int width = std::min(field.components, grid.dimensions);
  std::vector<std::int64_t> shape{grid.cells.y, grid.cells.x};
  if (grid.dimensions == 3) shape.insert(shape.begin(), grid.cells.z);
  if (width > 1) shape.push_back(width);
  // The system would grant too much, and kill the process once it is filled. The rest of the run needs room too.
  if (cells > block && sizeof(float) * width * cells > free_memory(Device{}) / 2) throw std::bad_alloc();

  Buffer<float> values(cpu_device(threads), cells * width);
  std::vector<float> part(width > 1 ? std::min(block, cells) : 0);
  for (std::int64_t first = 0; first < cells; first += block) {
    const std::size_t count = std::min(block, cells - first);
    float* to = values.data() + first * width;
    if (width == 1) field.fetch(0, first, {to, count});
    for (int component = 0; width > 1 && component < width; ++component) {
      field.fetch(component, first, {part.data(), count});
      for (std::size_t i = 0; i < count; ++i) to[i * width + component] = part[i];
    }
  }
  return owning(std::move(values), shape);
}

}  // namespace

void Destination::check(bool may_replace) const {
  ranks->together([&] {
    if (!folder.empty() && ranks->first()) ResultFolder::check(folder, may_replace, false);
  });
}

void Destination::check_or_resume() const {
  ranks->together([&] {
    if (!folder.empty() && ranks->first()) ResultFolder::check(folder, overwrite || resume, resumable);
  });
}

Output::Output(const Destination& destination) : destination_(destination) {
  if (!on_disk() || !destination.ranks->first()) return;
  ResultFolder& folder = destination.opened != nullptr ? folder_.emplace(*destination.opened) : folder_.emplace(path());
  if (destination.resume || destination.opened != nullptr) return;
  ResultFolder::check(path(), destination.overwrite, false);  // another run may have come and gone during the set-up
  folder.remove_earlier_results();
}

void Output::require_free(const std::string& name) const {
  const auto require = [&](const std::string& file) {
    if (folder_) folder_->require_free(file);
    if (destination_.replaced != nullptr) destination_.replaced->require_free(destination_.prefix + file);
  };
  const Communicator& all = *destination_.ranks;
  if (!all.several() || !(name.ends_with(".vti") || name.ends_with(".vtu"))) return require(name);
  require(index_name(name));
  for (int rank = 0; rank < all.size(); ++rank) require(piece_name(name, rank));
}

void Output::remove_earlier_results(const ResultFolder::Choice& keep) {
  if (folder_) folder_->remove_earlier_results(keep);
}

void Output::write_text(const std::string& name, const std::function<std::string()>& text) {
  if (folder_) write_text(name, text());
}

void Output::write_text(const std::string& name, std::string_view text) {
  if (folder_) write_file(folder_->claim(name), text);
}

void Output::write_input(Held held, const std::filesystem::path& path, const Device& device) {
  if (!folder_) return;
  const std::string name = held.lasting_name(path);
  if (!held.has(path)) {
    if (destination_.replaced != nullptr) destination_.replaced->spare(path);
    if (!name.starts_with(inputs_folder)) return;
    const std::filesystem::path link = folder_->claim(name);
    std::filesystem::remove(link);
    return std::filesystem::create_symlink(std::filesystem::weakly_canonical(std::filesystem::absolute(path)), link);
  }
  if (held.array(path) == nullptr) return write_text(name, held.read(path));
  const Array& array = *held.array(path);
  const Array on_host =
      array.gpu == Array::no_gpu ? array : owning(converted<double>(device, array).download(), array.shape);
  const std::unique_ptr<ByteStream> stream = open_as_npy(on_host, name);
  OutputFile file(folder_->claim(name));
  for (std::string piece; !(piece = stream->take(1 << 20)).empty();) file.write(piece);
  file.commit();
}

void Output::write(const std::string& name, Image picture) {
  write_text(name, [&] { return encode_png(picture); });
  keep(name, [picture = std::move(picture)] { return picture; });
}

void Output::write(const std::string& name, std::span<const Column> table) {
  if (folder_) write_csv(folder_->claim(name), table);
  if (!keeps()) return;
  Result::Columns columns;
  for (const Column& column : table) columns.emplace_back(column.name, column.values);
  const std::scoped_lock lock(mutex_);
  destination_.kept->histories[key(name)] = std::move(columns);
}

void Output::write(const std::string& name, int threads, const Grid& grid, std::span<const FieldSource> fields,
                   const std::string& prefix) {
  if (folder_) write_vti(folder_->claim(name), threads, grid, fields);
  keep(name, threads, grid, fields, prefix);
}

void Output::keep(const std::string& name, int threads, const Grid& grid, std::span<const FieldSource> fields,
                  const std::string& prefix) {
  if (!keeps()) return;
  for (const FieldSource& field : fields) {
    try {
      keep(prefix + field.name, gathered(grid, field, threads));
    } catch (const std::bad_alloc&) {
      if (!destination_.warn) throw;
      destination_.warn(fmt::format("the field {} is too large for the free memory, and is left out of the result; {}",
                                    prefix + field.name,
                                    folder_ ? "read it from " + name : "--out writes it to a file"));
    }
  }
}

void Output::write(const std::string& name, const Device& device, const Grid& grid, std::span<const Field> fields) {
  write(name, device.threads, grid, sources_of(device, fields));
}

void Output::write(const std::string& name, int threads, const Grid& grid, const Slabs& slabs,
                   std::span<const FieldSource> fields, const std::string& prefix, Vec3 stretch) {
  if (slabs.ranks().several()) {
    return write_pieces(
        name, [&](const std::filesystem::path& path) { write_vti_piece(path, threads, grid, slabs, fields, stretch); },
        [&] { return pvti_text(name, grid, slabs, fields, stretch); });
  }
  if (folder_) write_vti(folder_->claim(name), threads, grid, fields, stretch);
  keep(name, threads, grid, fields, prefix);
}

void Output::write_pieces(const std::string& name, const std::function<void(const std::filesystem::path&)>& piece,
                          const std::function<std::string()>& index) {
  if (!on_disk()) return;
  const Communicator& all = *destination_.ranks;
  // Earlier pieces stay until all the new ones are written, and no index ever names some of each.
  const bool replaces = all.any(folder_ && std::filesystem::exists(path() / index_name(name)));
  const auto draft = [&](int rank) {
    return replaces ? unfinished(piece_name(name, rank)).string() : piece_name(name, rank);
  };
  for (int rank = 0; rank < all.size() && folder_; ++rank) static_cast<void>(folder_->claim(draft(rank)));
  all.meet();
  piece(path() / draft(all.rank()));
  all.meet();
  if (folder_ && replaces) {
    std::filesystem::remove(folder_->claim(index_name(name)));
    for (int rank = 0; rank < all.size(); ++rank)
      std::filesystem::rename(path() / draft(rank), folder_->claim(piece_name(name, rank)));
  }
  write_text(index_name(name), index);
}

std::string Output::opened_as(const std::string& name) const {
  return destination_.ranks->several() ? index_name(name) : name;
}

std::filesystem::path Output::claim_together(const std::string& name) {
  if (folder_) static_cast<void>(folder_->claim(name));
  destination_.ranks->meet();
  return path() / name;
}

void Output::keep(const std::string& name, Array field) {
  const std::scoped_lock lock(mutex_);
  if (keeps()) destination_.kept->fields[destination_.prefix + name] = std::move(field);
}

void Output::keep(const std::string& name, std::function<Image()> draw) {
  const std::scoped_lock lock(mutex_);
  if (!keeps()) return;
  destination_.kept->pictures[key(name)] = [draw = std::move(draw)] {
    const CallersGpu callers_gpu;
    return encode_png(draw());
  };
}

void Output::feature(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (keeps()) destination_.kept->main_picture = key(name);
}

std::string Output::key(const std::string& name) const { return destination_.prefix + name.substr(0, name.rfind('.')); }

void write_preview(const Destination& destination, Image picture) {
  Destination beside_results = destination;
  beside_results.resume = true;
  const std::string name(ResultFolder::preview);
  Output output(beside_results);
  output.write(name, std::move(picture));
  output.feature(name);
}

}  // namespace tailrace::io
