// Tells the formats apart.
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <span>
#include <system_error>

#include "tailrace/io/file.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {

using namespace std::string_view_literals;

std::string lower_name(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

bool is_tiff(std::string_view start) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, start.substr(0, 4)) > 0;
}

Volume read_flat_picture(const std::filesystem::path& path, const VolumeRequest& request) {
  const Picture picture = decode_picture(request.held.read(path), path.string(), Reading::as_stored);
  const SampleType type{.bits = static_cast<int>(std::log2(picture.full_scale + 1))};
  Volume volume = reserve_volume(path.string(), {picture.size.x, picture.size.y, 1}, {type}, request);
  const auto take_red = [&](auto& values) {
    for (const auto& pixel : std::span(picture.pixels).subspan(volume.before(), volume.size.count()))
      values.push_back(pixel[0]);
  };
  type.bits > 8 ? take_red(std::get<std::vector<std::uint16_t>>(volume.values))
                : take_red(std::get<std::vector<std::uint8_t>>(volume.values));
  return volume;
}

Volume read_volume(const std::filesystem::path& path, const VolumeRequest& request) {
  const auto refuse = [&](const std::string& why) { return InputError(path.string() + ": " + why); };
  if (const Array* array = request.held.array(path))
    return read_npy_volume(*open_as_npy(*array, path.string()), request);
  if (request.held.has(path)) return read_flat_picture(path, request);
  std::error_code fault;
  const std::filesystem::file_status status = std::filesystem::status(path, fault);
  if (status.type() == std::filesystem::file_type::not_found) throw refuse("no such file or folder; check the name");
  if (fault) throw refuse("cannot open it: " + fault.message());
  if (is_directory(status)) return read_slices(path, request);
  if (!is_regular_file(status)) throw refuse("this is a pipe or a device; save the scan to a file");
  if (!std::ifstream(path)) throw refuse("cannot open it: " + std::generic_category().message(errno));
  const auto length = static_cast<double>(std::filesystem::file_size(path));
  if (length == 0) throw refuse("the file is empty; save it again");

  FileStream stream(path);
  if (is_npy(path)) return read_npy_volume(stream, request);
  // A raw file may begin with any bytes, so its name and length count for more than a signature.
  const std::string name = lower_name(path), start = FileStream(path).take(4);
  if (name.ends_with(".raw.gz") || (name.ends_with(".raw") && RawLayout(path, request).bytes() == length))
    return read_raw(path, request);
  const auto reader = is_tiff(start)                           ? read_tiff
                      : is_picture(start)                      ? read_flat_picture
                      : start == "PK\3\4" || start == "PK\5\6" ? read_npz
                                                               : read_raw;
  if (reader != read_raw && stream.is_gzipped())
    throw refuse("only raw and .npy files may be gzipped; unpack it with gunzip");
  return reader(path, request);
}

}  // namespace tailrace::io
