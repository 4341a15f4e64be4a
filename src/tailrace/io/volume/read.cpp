// Tells the formats apart.
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "tailrace/io/foreign.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {

std::string lower_name(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

const VolumeFormat* find_volume_format(const std::filesystem::path& path) {
  FileStream stream(path);
  const std::string start = stream.take(telling_bytes);
  for (const VolumeFormat* format : volume_formats) {
    if (!format->matches(start)) continue;
    if (stream.is_gzipped() && !format->may_be_gzipped)
      throw stream.error("only raw and .npy files may be gzipped; unpack it with gunzip");
    return format;
  }
  return nullptr;
}

Volume read_volume(const std::filesystem::path& path, const VolumeRequest& request) {
  const auto refuse = [&](const std::string& why) { return InputError(path.string() + ": " + why); };
  if (const Array* array = request.held.array(path)) {
    const std::unique_ptr<ByteStream> stream = open_as_npy(*array, path.string());
    return read_npy_volume(*stream, read_npy_header(*stream), request);
  }
  if (request.held.has(path)) return picture_volume.read(path, request);
  std::error_code fault;
  const std::filesystem::file_status status = std::filesystem::status(path, fault);
  if (status.type() == std::filesystem::file_type::not_found) throw refuse("no such file or folder; check the name");
  if (fault) throw refuse("cannot open it: " + fault.message());
  if (is_directory(status)) return read_slices(path, request);
  if (!is_regular_file(status)) throw refuse("this is a pipe or a device; save the scan to a file");
  if (!std::ifstream(path)) throw refuse("cannot open it: " + std::generic_category().message(errno));
  const auto length = static_cast<double>(std::filesystem::file_size(path));
  if (length == 0) throw refuse("the file is empty; save it again");

  // A raw file may begin with any bytes, so its name and length count for more than a short signature.
  const std::string name = lower_name(path);
  const bool fits_raw = RawLayout(path, request).bytes() == length;
  if (!is_npy(path) && (name.ends_with(".raw.gz") || (name.ends_with(".raw") && fits_raw)))
    return read_raw(path, request);
  if (const VolumeFormat* format = find_volume_format(path)) return format->read(path, request);
  if (!fits_raw) refuse_foreign(FileStream(path).take(telling_bytes), path.string());
  return read_raw(path, request);
}

}  // namespace tailrace::io
