#include "tailrace/report/page.hpp"

#include <fmt/format.h>

#include "tailrace/base/version.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::report {
namespace {

constexpr std::string_view style = R"(
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 60rem; color: #262a33; font: 16px/1.5 system-ui, sans-serif }
h1 { margin: 0; font-size: 1.9rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .4rem; font-size: 1.25rem }
p { margin: .3rem 0 .8rem; color: #545b69 }
img, video { display: block; box-sizing: border-box; width: 100%; border: 1px solid #d9dce2; border-radius: 6px }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: .7rem; margin: 1.2rem 0 }
dl div { padding: .7rem 1rem; border-radius: 6px; background: #f1f4f8 }
dt { color: #545b69; font-size: .9rem }
dd { margin: 0; font-size: 1.3rem; font-weight: 600 }
.warning { padding: .5rem 1rem; border-left: 4px solid #d98a00; background: #fff6e3; color: inherit }
table { width: 100%; border-collapse: collapse }
th, td { padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #e6e8ec; text-align: left; vertical-align: top }
th { color: #545b69; font-weight: normal }
.plot { display: block; width: 100%; font-size: 14px; text-anchor: middle; fill: #545b69 }
.plot .y { text-anchor: end; dominant-baseline: middle }
.plot .name { stroke: none; font-weight: 600; text-anchor: start }
.plot .grid { stroke: #e0e3e8 }
.plot .axes { fill: none; stroke: #8a909c }
.plot .shade { fill: #f1f4f8 }
.plot .marker { stroke: #545b69; stroke-dasharray: 4 4 }
.plot .start { opacity: .25 }
.plot polyline { fill: none; stroke-width: 1.8; stroke-linejoin: round }
)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    safe += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", +c);
  }
  return safe;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

Page::Page(std::string_view title, std::string_view subtitle)
    : text_(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
)",
                        escaped(title), style)) {
  paragraph(subtitle);
}

void Page::heading(std::string_view text) { text_ += fmt::format("<h2>{}</h2>\n", escaped(text)); }

void Page::paragraph(std::string_view text) { text_ += fmt::format("<p>{}</p>\n", escaped(text)); }

void Page::warnings(std::span<const std::string> texts) {
  for (const std::string& text : texts)
    text_ += fmt::format("<p class=\"warning\"><b>Warning:</b> {}.</p>\n", escaped(text));
}

void Page::headlines(std::span<const Row> rows) {
  text_ += "<dl>\n";
  for (const Row& row : rows)
    text_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", escaped(row.label), escaped(row.value));
  text_ += "</dl>\n";
}

void Page::table(std::span<const Row> rows) {
  text_ += "<table>\n";
  for (const Row& row : rows)
    text_ += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(row.label), escaped(row.value));
  text_ += "</table>\n";
}

void Page::plot(const Plot& plot) { text_ += to_svg(plot) + '\n'; }

void Page::media(const std::filesystem::path& file, std::string_view description) {
  constexpr std::uintmax_t largest = 12'000'000;
  const bool video = file.extension() == ".mp4";
  const std::string source = std::filesystem::file_size(file) > largest
                                 ? escaped(file.filename().string())
                                 : fmt::format("data:{}/{};base64,{}", video ? "video" : "image",
                                               file.extension().string().substr(1), base64(io::read_file(file)));
  text_ += video ? fmt::format(R"(<video controls autoplay loop muted playsinline title="{}" src="{}"></video>)",
                               escaped(description), source)
                 : fmt::format(R"(<img alt="{}" src="{}">)", escaped(description), source);
}

std::string Page::html() const { return fmt::format("{}<p>Tailrace {}</p>\n</body>\n</html>\n", text_, version()); }

}  // namespace tailrace::report
