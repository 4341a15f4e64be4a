#include "tailrace/report/page.hpp"

#include <fmt/format.h>

#include "tailrace/base/version.hpp"
#include "tailrace/io/escape.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::report {
namespace {

constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #262a33; --soft: #545b69; --panel: #f1f4f8; --line: #dde0e6; --warning: #fff6e3 }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #16181d; --ink: #e6e8ec; --soft: #aab0bc; --panel: #23272f; --line: #363b45; --warning: #382c12 }
  .plot > svg > svg, .plot i { filter: brightness(1.35) }
}
body { margin: 0 auto; padding: 1.5rem 1rem; max-width: 60rem; background: var(--paper); color: var(--ink);
       font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.9rem; line-height: 1.25 }
h2 { margin: 2.2rem 0 .4rem; font-size: 1.25rem }
p { margin: .3rem 0 .8rem; color: var(--soft) }
footer { margin-top: 2.5rem; color: var(--soft); font-size: .875rem }
figure { margin: 1rem 0; color: var(--soft); font-size: .875rem; break-inside: avoid }
img, video { display: block; box-sizing: border-box; width: 100%; margin-bottom: .2rem; border: 1px solid var(--line); border-radius: 6px }
dl { display: flex; flex-wrap: wrap; gap: .7rem; margin: 1.2rem 0 }
dl div { flex: 1 1 auto; min-width: 8rem; padding: .7rem 1rem; border-radius: 6px; background: var(--panel) }
dt { color: var(--soft); font-size: .9rem }
dd { margin: 0; font-size: 1.3rem; font-weight: 600 }
.warning { padding: .5rem 1rem; border-left: 4px solid #d98a00; background: var(--warning); color: inherit }
table { width: 100%; margin: .6rem 0; border-collapse: collapse; table-layout: fixed }
th, td { padding: .3rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
th { width: 16rem; padding-right: 1rem; color: var(--soft); font-weight: normal }
.plot { padding: 0 .8rem 0 3.6rem; text-align: center }
.plot figcaption { display: flex; flex-wrap: wrap; gap: 0 1.2rem; text-align: left }
.plot b { color: var(--ink); font-weight: 600 }
.plot i { display: inline-block; width: 1.1rem; height: 3px; margin-right: .35rem; vertical-align: middle }
.plot > svg { display: block; width: 100%; height: 13rem; margin: .4rem 0 1.6rem; overflow: visible; fill: var(--soft); font-size: .8rem }
.plot .x { text-anchor: middle }
.plot .y { text-anchor: end; dominant-baseline: central }
.plot line { stroke: var(--line) }
.plot .axes { fill: none; stroke: #8a909c }
.plot .shade { fill: var(--panel) }
.plot .marker { stroke: var(--soft); stroke-dasharray: 4 4 }
.plot .start { opacity: .3 }
.plot polyline { fill: none; stroke-width: 1.8; stroke-linejoin: round; vector-effect: non-scaling-stroke }
@media (max-width: 40rem) {
  h1 { font-size: 1.5rem }
  dd { font-size: 1.1rem }
  th, td { display: block; width: auto }
  th { padding-bottom: 0; border: none; font-size: .875rem }
  td { padding-top: 0 }
  .picture { overflow-x: auto }
  .picture img:focus { width: 60rem }
  .plot { padding-left: 3rem }
  .plot > svg { height: 11rem }
  .plot .minor { display: none }
}
)";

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
                        io::markup_text(title), style_sheet)) {
  paragraph(subtitle);
}

void Page::heading(std::string_view text) { text_ += fmt::format("<h2>{}</h2>\n", io::markup_text(text)); }

void Page::paragraph(std::string_view text) { text_ += fmt::format("<p>{}</p>\n", io::markup_text(text)); }

void Page::link(std::string_view text, std::string_view path) {
  std::string address;
  for (const char c : path) {
    const bool plain = (c >= '-' && c <= '9') || (c >= 'a' && c <= 'z');
    address += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  text_ += fmt::format("<p><a href=\"{}\">{}</a></p>\n", address, io::markup_text(text));
}

void Page::warnings(std::span<const std::string> texts) {
  for (const std::string& text : texts)
    text_ += fmt::format("<p class=\"warning\"><b>Warning:</b> {}.</p>\n", io::markup_text(text));
}

void Page::headlines(std::span<const Row> rows) {
  text_ += "<dl>\n";
  for (const Row& row : rows)
    text_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", io::markup_text(row.label), io::markup_text(row.value));
  text_ += "</dl>\n";
}

void Page::table(std::span<const Row> rows) {
  text_ += "<table>\n";
  for (const Row& row : rows)
    text_ += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", io::markup_text(row.label), io::markup_text(row.value));
  text_ += "</table>\n";
}

void Page::plot(const Plot& plot) { text_ += to_html(plot) + '\n'; }

void Page::media(const std::filesystem::path& file, std::string_view description) {
  constexpr std::uintmax_t largest = 12'000'000;
  const bool video = file.extension() == ".mp4";
  const std::string source = std::filesystem::file_size(file) > largest
                                 ? io::markup_text(file.filename().string())
                                 : fmt::format("data:{}/{};base64,{}", video ? "video" : "image",
                                               file.extension().string().substr(1), base64(io::read_file(file)));
  const std::string caption = io::markup_text(description);
  // On a narrow screen a picture grows while it has the focus, so that a tap makes its labels legible.
  const std::string element =
      video ? fmt::format(R"(<video controls autoplay loop muted playsinline src="{}"></video>)", source)
            : fmt::format(R"(<img tabindex="0" alt="{}" src="{}">)", caption, source);
  text_ += fmt::format("<figure class=\"picture\">{}<figcaption>{}</figcaption></figure>\n", element, caption);
}

std::string Page::html() const {
  return fmt::format("{}<footer>Tailrace {}</footer>\n</body>\n</html>\n", text_, version());
}

}  // namespace tailrace::report
