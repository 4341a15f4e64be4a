// A folder of pictures, one for each z.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <compare>
#include <map>
#include <system_error>
#include <utility>

#include "tailrace/io/foreign.hpp"
#include "tailrace/io/picture_formats.hpp"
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
  /// What the names of a series share.
  [[nodiscard]] std::string pattern() const {
    std::string text;
    for (const Part& part : parts) text += part.text + (part.number < 0 ? "" : "/");
    return text;
  }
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

/// Those whose names differ only in their numbers, and are the most.
std::vector<Slice> longest_series(const std::vector<Slice>& files) {
  std::map<std::string, std::vector<Slice>> series;
  for (const Slice& file : files) series[file.pattern()].push_back(file);
  if (series.empty()) return {};
  return std::ranges::max_element(series, {}, [](const auto& entry) { return entry.second.size(); })->second;
}

bool is_named_as_picture(const fs::path& name) {
  return name.has_extension() && std::ranges::any_of(picture_formats, [&](const PictureFormat* format) {
           return std::ranges::count(format->extensions, name.extension().string().substr(1)) > 0;
         });
}

/// The files that are named as pictures or, if none is, those that begin as pictures.
std::vector<Slice> list_slices(const fs::path& folder) {
  std::vector<Slice> named, others;
  std::error_code fault, ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, fault)) {
    const fs::path name = lower_name(entry.path());
    // A broken link stays, to be reported as a slice that cannot be read.
    if (name.string().starts_with('.') || entry.is_directory(ignored) || entry.is_other(ignored)) continue;
    if (is_named_as_picture(name)) {
      named.push_back({parts_of(name.stem()), entry.path()});
    } else {
      others.push_back({parts_of(name), entry.path()});
    }
  }
  if (fault) throw InputError(fmt::format("{}: cannot open it: {}", folder.string(), fault.message()));
  // A scanner that writes its slices in a foreign format may put a preview beside them.
  if (const std::vector<Slice> series = longest_series(others); series.size() > std::max<std::size_t>(named.size(), 1))
    refuse_foreign(FileStream(series[0].path).take(telling_bytes), series[0].path.string());
  if (named.empty()) {
    std::ranges::copy_if(others, std::back_inserter(named),
                         [](const Slice& slice) { return is_picture(FileStream(slice.path).take(telling_bytes)); });
  }
  if (named.empty()) {
    throw InputError(fmt::format("{}: the folder has no {} slices; name one that has, or a file", folder.string(),
                                 picture_format_names()));
  }
  std::ranges::sort(
      named, [](const Slice& a, const Slice& b) { return std::tie(a.parts, a.path) < std::tie(b.parts, b.path); });
  return named;
}

/// If three quarters of the pictures are one series, removes the rest and returns a warning that names them.
std::vector<std::string> drop_strays(const fs::path& folder, std::vector<Slice>& slices) {
  constexpr std::size_t most_named = 5;
  std::vector<Slice> series = longest_series(slices);
  if (series.size() == slices.size() || 4 * series.size() < 3 * slices.size()) return {};
  std::vector<std::string> strays;
  for (const Slice& slice : std::exchange(slices, std::move(series))) {
    if (slice.pattern() != slices[0].pattern()) strays.push_back(slice.name());
  }
  if (const std::size_t count = strays.size(); count > most_named)
    strays.resize(most_named), strays.push_back(fmt::format("{} more", count - most_named));
  return {fmt::format("{}: the slices are {} to {}, without {}; name a slice as the others are named to include it",
                      folder.string(), slices.front().name(), slices.back().name(), fmt::join(strays, ", "))};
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
  const VolumeFormat* format = find_volume_format(path);
  return (format != nullptr ? *format : picture_volume).read(path, request);
}

}  // namespace

Volume read_slices(const fs::path& folder, const VolumeRequest& request) {
  std::vector<Slice> slices = list_slices(folder);
  std::vector<std::string> warnings = drop_strays(folder, slices);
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
    if (first) {
      volume =
          reserve_volume(folder.string(), {layer.size.x, layer.size.y, std::ssize(slices)}, layer.encoding, request);
      std::ranges::copy(layer.warnings, std::back_inserter(warnings));
    }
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
  std::ranges::copy(doubt_numbering(folder, slices), std::back_inserter(warnings));
  volume.warnings = std::move(warnings);
  return volume;
}

}  // namespace tailrace::io
