// A folder of pictures, one for each z.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <compare>
#include <system_error>

#include "tailrace/io/picture.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

namespace fs = std::filesystem;

/// Text, and the number that follows it. Names in such parts sort naturally: s2 comes before s10.
struct Part {
  std::string text;
  double number = -1;
  friend auto operator<=>(const Part&, const Part&) = default;
};

struct Slice {
  std::vector<Part> parts;
  fs::path path;

  [[nodiscard]] std::string name() const { return path.filename().string(); }
};

std::vector<Part> parts_of(const std::string& name) {
  constexpr std::string_view digits = "0123456789";
  std::vector<Part> parts;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t first = std::min(name.find_first_of(digits, at), name.size());
    Part& part = parts.emplace_back(Part{name.substr(at, first - at)});
    at = std::min(name.find_first_not_of(digits, first), name.size());
    std::from_chars(name.data() + first, name.data() + at, part.number);
  }
  return parts;
}

/// The files that are named as pictures or, if none is, those that begin as pictures.
std::vector<Slice> list_slices(const fs::path& folder) {
  std::vector<Slice> named, others;
  std::error_code fault, ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, fault)) {
    const fs::path name = lower_name(entry.path());
    // A broken link stays, to be reported as a slice that cannot be read.
    if (name.string().starts_with('.') || entry.is_directory(ignored) || entry.is_other(ignored)) continue;
    if (std::ranges::count(std::array{".tif", ".tiff", ".png", ".jpg", ".jpeg"}, name.extension().string()) > 0) {
      named.push_back({parts_of(name.stem()), entry.path()});
    } else {
      others.push_back({parts_of(name), entry.path()});
    }
  }
  if (fault) throw InputError(fmt::format("{}: cannot open it: {}", folder.string(), fault.message()));
  if (named.empty()) {
    std::ranges::copy_if(others, std::back_inserter(named), [](const Slice& slice) {
      const std::string start = FileStream(slice.path).take(4);
      return is_tiff(start) || is_picture(start);
    });
  }
  if (named.empty())
    throw InputError(folder.string() + ": the folder has no TIFF, PNG or JPEG slices; name one that has, or a file");
  std::ranges::sort(
      named, [](const Slice& a, const Slice& b) { return std::tie(a.parts, a.path) < std::tie(b.parts, b.path); });
  return named;
}

/// The rise of the first number in which two names differ; 0 if they differ otherwise, or not at all.
double step_between(const Slice& a, const Slice& b) {
  const auto [from, to] = std::ranges::mismatch(a.parts, b.parts);
  if (from == a.parts.end() || to == b.parts.end() || from->text != to->text || from->number < 0) return 0;
  return to->number - from->number;
}

std::vector<std::string> doubt_numbering(const fs::path& folder, const std::vector<Slice>& slices) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < slices.size(); ++i) steps.push_back(step_between(slices[i - 1], slices[i]));
  const auto between = [&](auto step) {
    const auto i = step - steps.begin();
    return fmt::format("{} and {}", slices[i].name(), slices[i + 1].name());
  };
  std::vector<std::string> warnings;
  if (const auto stray = std::ranges::find(steps, 0); stray != steps.end()) {
    warnings.push_back(
        fmt::format("{}: {} are not numbered as one series, but both were taken as slices; move out what is not one",
                    folder.string(), between(stray)));
  }
  // A scan may have been thinned to every tenth slice, say.
  const bool even = steps.size() > 1 && std::ranges::count(steps, steps[0]) == std::ssize(steps);
  const auto is_gap = [](double step) { return step > 1; };
  if (const auto gap = std::ranges::find_if(steps, is_gap); gap != steps.end()) {
    const auto more = std::ranges::count_if(steps, is_gap) - 1;
    warnings.push_back(
        even ? fmt::format(
                   "{}: the numbering has a gap after each slice, as between {}; check that the voxels are cubes",
                   folder.string(), between(gap))
             : fmt::format("{}: the numbering has a gap between {}{}; check that no slice is missing", folder.string(),
                           between(gap), more > 0 ? fmt::format(", and {} more", more) : ""));
  }
  return warnings;
}

Volume read_slice(const fs::path& path, const std::function<void(Extent)>& admit) {
  const VolumeRequest request{.admit = [&](Extent size) {
    if (size.z > 1)
      throw InputError(
          fmt::format("{}: a slice must be one page, and this has {}; name this file, or move it out of the folder",
                      path.string(), size.z));
    admit(size);
  }};
  return is_tiff(FileStream(path).take(4)) ? read_tiff(path, request) : read_flat_picture(path, request);
}

}  // namespace

Volume read_slices(const fs::path& folder, const VolumeRequest& request) {
  const std::vector<Slice> slices = list_slices(folder);
  Volume volume;
  for (const Slice& slice : slices) {
    const bool first = &slice == slices.data();
    const auto is_wanted = [&] { return has_layer(volume, &slice - slices.data()); };
    if (!first && !is_wanted()) continue;
    const auto unlike = [&](const std::string& own, const std::string& usual) {
      return InputError(
          fmt::format("{}: this slice has {}, but {} has {}; save all alike, or move out what is not a slice",
                      slice.path.string(), own, slices[0].name(), usual));
    };
    const Volume layer = read_slice(slice.path, [&](Extent size) {
      const Extent usual{volume.whole.x, volume.whole.y};
      if (!first && size != usual) throw unlike(format_size(size) + " pixels", format_size(usual));
    });
    if (first)
      volume =
          reserve_volume(folder.string(), {layer.size.x, layer.size.y, std::ssize(slices)}, layer.encoding, request);
    if (layer.encoding != volume.encoding) throw unlike(describe(layer.encoding), describe(volume.encoding));
    if (!is_wanted()) continue;
    std::visit(
        [&]<class Vector>(const Vector& values) {
          auto& all = std::get<Vector>(volume.values);
          const auto from = values.begin() + layer.size.index({0, volume.origin.y});
          all.insert(all.end(), from, from + std::int64_t{volume.size.x} * volume.size.y);
        },
        layer.values);
  }
  volume.warnings = doubt_numbering(folder, slices);
  return volume;
}

}  // namespace tailrace::io
