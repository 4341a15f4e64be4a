// Where tests find their inputs, and how they make and read files.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tailrace/geometry/silhouette.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/scratch_folder.hpp"

namespace tailrace::test {

namespace fs = std::filesystem;

/// A file of the project; the environment's TAILRACE_SOURCE overrides where it was built.
fs::path source_path(const std::string& relative);
/// The command; likewise TAILRACE_PROGRAM.
fs::path program_path();
/// One of other people's files, under TAILRACE_TEST_DATA. A test skips if it does not exist.
fs::path outside_path(const std::string& relative);

std::vector<std::string> lines(const std::string& text);
std::vector<std::string> split(const std::string& text, char separator);

/// Black where `inside` holds and white elsewhere, with `samples`² samples to a pixel; y points up.
geometry::Drawing draw(Extent size, const std::function<bool(Vec2)>& inside, int samples = 8);
void save_png(const fs::path& path, const geometry::Drawing& drawing);

/// The twelve of a box, facing out.
std::vector<Triangle> box_triangles(const Box3& box);

/// The columns of a CSV file.
std::map<std::string, std::vector<double>> read_csv(const fs::path& path);

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

/// An array of a .vti file, with its components interleaved.
std::vector<float> read_vti_array(const fs::path& path, const std::string& name);

}  // namespace tailrace::test
