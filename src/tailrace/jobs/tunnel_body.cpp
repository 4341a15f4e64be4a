#include "tailrace/jobs/tunnel_body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tailrace/base/text.hpp"
#include "tailrace/case/drawing.hpp"
#include "tailrace/error.hpp"
#include "tailrace/geometry/page.hpp"
#include "tailrace/geometry/polyhedron.hpp"
#include "tailrace/io/airfoil.hpp"
#include "tailrace/io/foreign.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace::jobs {
namespace {

using geometry::Drawing;

/// Refuses a picture in which all or nothing is solid.
void require_body(const Drawing& drawing, double level, const TunnelOptions& options) {
  const std::int64_t solid = std::ranges::count_if(drawing.grey, [&](float grey) { return grey < level; });
  const std::string path = options.input.string();
  if (solid == 0) {
    throw InputError(
        fmt::format("{}: the picture is blank, with nothing {} and opaque enough to be a body; draw one, or "
                    "change --threshold or --invert",
                    path, options.invert ? "light" : "dark"));
  }
  if (solid == drawing.size.count()) {
    throw InputError(
        fmt::format("{}: the picture is all {}, so all of it would be solid; leave some background, or change "
                    "--threshold or --invert",
                    path, options.invert ? "light" : "dark"));
  }
}

/// Refuses a picture whose background or frame would be taken for the body.
void require_open_border(const Drawing& drawing, double level, const TunnelOptions& options) {
  if (!has_dark_border(drawing, level, 0.9)) return;
  throw InputError(fmt::format("{}: the picture is {} all round its border; {}, or crop the frame off",
                               options.input.string(), options.invert ? "light" : "dark",
                               options.invert ? "for a dark body drop --invert" : "for a light body add --invert"));
}

/// Signs that what was traced is not what was meant.
std::vector<std::string> doubts(const geometry::Silhouette& found, const Drawing& drawing, double level) {
  const Vec2 size = geometry::bounds(found.outline).size();
  const Extent n = drawing.size;
  const double longer = std::max(size.x, size.y);
  const auto area = static_cast<double>(found.pixels);
  double perimeter = 0;
  for (const geometry::Segment& s : found.outline) perimeter += std::hypot(s.to.x - s.from.x, s.to.y - s.from.y);

  std::vector<std::string> warnings;
  const auto doubt = [&](bool holds, std::string_view text) {
    if (holds) warnings.push_back(fmt::format("{}; --dry-run shows the shape", text));
  };
  doubt(longer < 16, "the body is under 16 pixels across, so it is rough unless drawn larger");
  doubt(found.gap_closed, "a small gap in the outline was closed");
  doubt(found.parts > 1,
        "the separate parts count as one body, and the reference length spans them all, so erase any stray mark");
  const double cover = area / static_cast<double>(n.count());
  const auto ink = static_cast<double>(std::ranges::count_if(drawing.grey, [&](float grey) { return grey < level; }));
  doubt(found.filled && ink < 0.99 * area && (cover > 0.85 || (cover > 0.2 && area > 0.97 * size.x * size.y)),
        "a large box was filled, so crop the picture to its inside if it is a frame or the background of the body");
  const auto is_ink = [&](Cell c) { return drawing.grey[n.index(c)] < level; };
  doubt(std::ranges::any_of(std::array{Cell{}, Cell{n.x - 1}, Cell{0, n.y - 1}, Cell{n.x - 1, n.y - 1}}, is_ink),
        "the body fills a corner of the picture, so crop that off if it is a shadow or the edge of a window");
  doubt(2 * area / perimeter < 0.04 * longer && area < 0.2 * size.x * size.y,
        "the body is a thin line, so close it if it is meant as an outline");
  doubt(static_cast<double>(count_pale_pixels(drawing, level)) > 0.02 * area,
        "fainter areas were taken for fluid, so set --threshold if they belong to the body");
  return warnings;
}

void trace_body(const io::Picture& picture, const TunnelOptions& options, Body& body) {
  Ink ink(picture, options.threshold, options.invert, Ink::Subject::solid);
  require_body(ink.drawing, ink.level, options);
  if (const std::optional<geometry::Window> page = clear_around_page(ink.drawing, ink.level)) {
    if (!options.threshold) ink.level = edge_level(ink.drawing).value_or(ink.level);
    body.remarks.warnings.push_back(
        fmt::format("what surrounds a page of {} \u00d7 {} pixels was left out as a frame, so fill the body in if that "
                    "is its outline; --dry-run shows the shape",
                    page->size.x, page->size.y));
  }
  require_open_border(ink.drawing, ink.level, options);

  geometry::Silhouette found = geometry::trace(ink.drawing, ink.level);
  const Vec2 size = geometry::bounds(found.outline).size();
  std::string note =
      fmt::format("Solid: pixels {}{}; {} of {:.0f} \u00d7 {:.0f} pixels", ink.words(true),
                  found.filled ? " and all that they enclose" : "",
                  found.parts == 1 ? "a body" : fmt::format("{} parts in a box", found.parts), size.x, size.y);
  if (found.specks > 0) note += fmt::format(", leaving out {} speck{}", found.specks, found.specks == 1 ? "" : "s");
  body.remarks.notes.push_back(note);
  std::ranges::copy(doubts(found, ink.drawing, ink.level), std::back_inserter(body.remarks.warnings));
  body.outline = std::move(found.outline);
}

/// Solid where not fully transparent and √(r² + g² + b²) is under the threshold.
void threshold_body(const io::Picture& picture, const TunnelOptions& options, Body& body) {
  const double threshold = options.threshold.value_or(127.5 * std::numbers::sqrt3);
  const Drawing drawing = shaded(picture, [&](Pixel p) {
    const bool dark = std::sqrt(p.red * p.red + p.green * p.green + p.blue * p.blue) < threshold;
    return p.opacity > 0 && dark != options.invert ? 0.0F : 1.0F;
  });
  require_body(drawing, 0.5, options);
  body.outline = geometry::pixel_edges(drawing, 0.5);
  body.remarks.notes.push_back(fmt::format("Solid: the {} pixels whose RGB norm is {} {:.4g}",
                                           std::ranges::count(drawing.grey, 0), options.invert ? "at least" : "under",
                                           threshold));
}

/// Numbers and words have no control characters, apart from zeros and an old end-of-file mark.
bool is_text(std::string_view bytes) {
  return is_utf16(bytes) || std::ranges::none_of(bytes, [](unsigned char c) {
           return c > 0 && c < ' ' && std::isspace(c) == 0 && c != 0x1a;
         });
}

}  // namespace

Body read_body(TunnelOptions options) {
  const std::string path = options.input.string(), bytes = options.held.read(options.input);
  Body body;
  body.name = options.input.filename().string();
  if (!io::is_picture(bytes)) io::refuse_foreign(bytes, path);
  const bool stl = !io::is_picture(bytes) && io::is_stl(bytes, path);
  if (!stl && options.rotate) throw InputError(path + ": --rotate is for STL files; turn a plane shape with --angle");
  if (io::is_picture(bytes) || (!stl && !is_text(bytes))) {
    const io::Picture picture = io::decode_picture(bytes, path);
    body.picture = picture.size;
    // A mask marks the body by 0 or by 1, whichever its border mostly is not.
    if (picture.is_mask && !options.classic &&
        has_dark_border(Ink(picture, 127.5, false, Ink::Subject::solid).drawing, 127.5, 0.5))
      options.invert = true;
    (options.classic ? threshold_body : trace_body)(picture, options, body);
    return body;
  }
  if (options.classic || options.invert || options.threshold) {
    throw InputError(path + ": --classic, --threshold and --invert are for pictures; leave them out for this file");
  }
  if (stl) {
    Box3 box;
    for (const io::StlPart& part : io::parse_stl(bytes, path)) {
      const Box3 own = geometry::bounds(part.triangles);
      box = {lower(box.low, own.low), upper(box.high, own.high)};
    }
    body.length = largest(box.size());
    if (body.length < 1e-30) throw InputError(path + ": all its triangles are one point; export it again");
    body.solid = Solid{.name = "body", .form = Solid::File{body.name, std::make_shared<const std::string>(bytes)}};
    return body;
  }
  const std::vector<Vec2> corners = io::parse_airfoil(bytes, path);
  body.outline = geometry::polygon(corners);
  const Vec2 size = geometry::bounds(body.outline).size();
  body.remarks.notes.push_back(fmt::format("Solid: an airfoil of {} points, {:.1f}% as high as it is long",
                                           corners.size(), 100 * size.y / size.x));
  return body;
}

}  // namespace tailrace::jobs
