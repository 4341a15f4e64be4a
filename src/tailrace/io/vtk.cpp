#include "tailrace/io/vtk.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "tailrace/io/escape.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Empty if memory ran out. A search for repeats is wasted on floating-point data, so only runs are coded.
std::string deflated(std::vector<float> values) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) return {};
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, values.size() * sizeof(float)), 0);
  stream.next_in = reinterpret_cast<Bytef*>(values.data());
  stream.avail_in = values.size() * sizeof(float);
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  packed.resize(deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0);
  return packed;
}

std::vector<float> interleaved(std::span<const std::vector<float>> components, std::size_t first, std::size_t count,
                               std::size_t width) {
  std::vector<float> values(count * width);
  for (std::size_t c = 0; c < components.size(); ++c) {
    for (std::size_t i = 0; i < count; ++i) values[i * width + c] = components[c][first + i];
  }
  return values;
}

/// A table of block sizes, then the blocks. A few are fetched at a time, so the host never holds a whole field.
void append_array(OutputFile& file, int threads, const FieldSource& field, std::int64_t cells) {
  constexpr std::int64_t block_cells = 1 << 16;
  const std::int64_t blocks = (cells + block_cells - 1) / block_cells, batch = 2 * std::int64_t{threads};
  const std::size_t width = field.width(), cell_bytes = width * sizeof(float);
  std::vector<std::uint64_t> table{static_cast<std::uint64_t>(blocks), block_cells * cell_bytes,
                                   cells % block_cells * cell_bytes};
  const std::int64_t table_offset = file.size();
  file.write(std::string((table.size() + blocks) * sizeof(std::uint64_t), 0));

  std::vector<std::vector<float>> fetched(field.components);
  for (std::int64_t first = 0; first < cells; first += batch * block_cells) {
    const std::int64_t count = std::min(batch * block_cells, cells - first);
    for (std::size_t c = 0; c < fetched.size(); ++c) {
      fetched[c].resize(count);
      field.fetch(static_cast<int>(c), first, fetched[c]);
    }
    std::vector<std::string> packed((count + block_cells - 1) / block_cells);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (std::int64_t begin = 0; begin < count; begin += block_cells) {
      try {
        packed[begin / block_cells] =
            deflated(interleaved(fetched, begin, std::min(block_cells, count - begin), width));
      } catch (const std::bad_alloc&) {  // no exception may leave this loop
        packed[begin / block_cells].clear();
      }
    }
    for (const std::string& block : packed) {
      if (block.empty()) throw std::bad_alloc();
      table.push_back(block.size());
      file.write(block);
    }
  }
  file.overwrite(table_offset, {reinterpret_cast<const char*>(table.data()), table.size() * sizeof(std::uint64_t)});
}

/// Its length does not depend on the offsets, so it can be written first and corrected last.
std::string vti_heading(const Grid& grid, Vec3 stretch, const Piece& piece, std::span<const FieldSource> fields,
                        const std::vector<std::int64_t>& offsets) {
  std::string text = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor">
<ImageData WholeExtent="{0}" {1}>
<Piece Extent="{0}">
<PointData{2}>
)",
                                 extent_text(piece), placement_text(grid, stretch), active_text(fields));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    text +=
        fmt::format(R"(<DataArray type="Float32" Name="{}" NumberOfComponents="{}" format="appended" offset={:<22}/>)",
                    markup_text(fields[i].name), fields[i].width(), fmt::format("\"{}\"", offsets[i]));
    text += '\n';
  }
  return text + "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_";
}

}  // namespace

std::string extent_text(const Piece& piece) {
  const Cell low = piece.origin, high = low + Cell{piece.size.x - 1, piece.size.y - 1, piece.size.z - 1};
  return fmt::format("{} {} {} {} {} {}", low.x, high.x, low.y, high.y, low.z, high.z);
}

std::string placement_text(const Grid& grid, Vec3 stretch) {
  Vec3 first = grid.center({});
  for (int a = 0; a < 3; ++a) first[a] *= stretch[a];
  const Vec3 step = grid.cell_size * stretch;
  return fmt::format(R"(Origin="{} {} {}" Spacing="{} {} {}")", first.x, first.y, first.z, step.x, step.y, step.z);
}

std::string active_text(std::span<const FieldSource> fields) {
  std::string active;
  for (const auto& [role, width] : {std::pair{"Scalars", 1}, {"Vectors", 3}}) {
    const auto field = std::ranges::find(fields, width, &FieldSource::width);
    if (field != fields.end()) active += fmt::format(R"( {}="{}")", role, markup_text(field->name));
  }
  return active;
}

std::vector<FieldSource> sources_of(const Device& device, std::span<const Field> fields) {
  std::vector<FieldSource> sources;
  for (const Field& field : fields) {
    sources.push_back({field.name, static_cast<int>(field.components.size()),
                       [device, &field](int component, std::int64_t first, std::span<float> to) {
                         copy(device, to, field.components[component], first);
                       }});
  }
  return sources;
}

void write_vti(const std::filesystem::path& path, const Device& device, const Grid& grid, std::span<const Field> fields,
               Vec3 stretch) {
  write_vti(path, device.threads, grid, sources_of(device, fields), stretch);
}

void write_vti(const std::filesystem::path& path, int threads, const Grid& grid, std::span<const FieldSource> fields,
               Vec3 stretch, std::optional<Piece> piece) {
  const Piece held = piece.value_or(Piece{{}, grid.cells});
  OutputFile file(path);
  std::vector<std::int64_t> offsets(fields.size());
  file.write(vti_heading(grid, stretch, held, fields, offsets));
  const std::int64_t start = file.size();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    offsets[i] = file.size() - start;
    append_array(file, threads, fields[i], held.size.count());
  }
  file.write("\n</AppendedData>\n</VTKFile>\n");
  file.overwrite(0, vti_heading(grid, stretch, held, fields, offsets));
  file.commit();
}

void write_pvd(const std::filesystem::path& path, std::span<const TimedFile> files) {
  std::string text = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
  for (const TimedFile& file : files) {
    text += fmt::format("<DataSet timestep=\"{:.12g}\" file=\"{}\"/>\n", file.time, markup_text(file.name));
  }
  write_file(path, text + "</Collection>\n</VTKFile>\n");
}

}  // namespace tailrace::io
