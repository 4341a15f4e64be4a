// Against OpenFOAM v2412. The cases a to e state every term of the equation; make_cases.py makes the others.
#include <sstream>

#include "support/backends.hpp"
#include "support/foam.hpp"
#include "tailrace/jobs/species_job.hpp"

namespace tailrace::test {
namespace {

/// The places of a Matrix Market file, with its size first, and its values.
std::pair<std::vector<long>, std::vector<double>> read_market(const fs::path& path) {
  std::vector<long> places;
  std::vector<double> values;
  const std::vector<std::string> rows = lines(io::read_file(path));
  for (std::size_t i = 1; i < rows.size(); ++i) {
    std::vector<std::string> words = split(rows[i], ' ');
    if (i > 1) values.push_back(std::stod(words.back())), words.pop_back();
    for (const std::string& word : words) places.push_back(std::stol(word));
  }
  return {places, values};
}

void compare(const fs::path& ours, const fs::path& theirs, const mesh::Mesh& mesh, bool is_species) {
  const std::string name = theirs.filename();
  SCOPED_TRACE(theirs.string());
  if (theirs.extension() == ".mtx") {
    const auto [places, values] = read_market(theirs);
    EXPECT_EQ(read_market(ours).first, places);
    EXPECT_LT(largest_difference(read_market(ours).second, values), 1e-11 * largest_magnitude(values));
    return;
  }
  const bool patches = name != "diffAlphaD";
  const std::vector<double> found = stored_values(ours, mesh, patches), wanted = stored_values(theirs, mesh, patches);
  if (theirs.string().find("a_unityLewis") != std::string::npos && (name == "sumYDiffError" || name == "phiUc")) {
    EXPECT_LT(largest_magnitude(found), name == "phiUc" ? 1e-18 : 1e-12);  // both are pure rounding
  } else {
    EXPECT_LE(largest_difference(found, wanted), is_species ? 1e-10 : 1e-11 * largest_magnitude(wanted));
  }
}

class AgainstOpenFoam : public OnBackend {
 protected:
  void check(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const io::ScratchFolder scratch;
      const fs::path folder = unpack(name, scratch.path()), expected = folder / "expected";
      if (folder.empty()) GTEST_SKIP() << name << " is not under TAILRACE_TEST_DATA";
      const bool terms = fs::exists(expected / "step1");
      const report::SpeciesSummary summary =
          jobs::run_job({.folder = folder, .terms = terms}, device, {scratch.path() / "out"});
      ASSERT_EQ(summary.status, report::Status::ok) << name << ": " << summary.failure;
      EXPECT_EQ(summary.device, tailrace::name(device));
      if (fs::exists(expected / "times")) {
        EXPECT_EQ(summary.written, lines(io::read_file(expected / "times"))) << name;
      }
      const mesh::Mesh mesh = mesh_of(folder);
      int compared = 0;
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(expected)) {
        const fs::path file = entry.path().filename(), stage = entry.path().parent_path().filename();
        if (stage == "expected") continue;
        const bool is_species =
            std::ranges::count(summary.species, file.string(), &report::SpeciesSummary::Species::name) > 0;
        compare(folder / (stage == "final" ? summary.written.back() : summary.written.front()) / file, entry.path(),
                mesh, is_species);
        ++compared;
      }
      EXPECT_GE(compared, std::ssize(summary.species)) << name;
    }
  }
};

TEST_P(AgainstOpenFoam, EveryTermOfTheEquation) { check({"a_species2d", "a_unityLewis"}); }
TEST_P(AgainstOpenFoam, TetrahedraPolyhedraAndCyclics) { check({"b_speciesTet", "b_speciesPoly", "c_speciesCyclic"}); }
TEST_P(AgainstOpenFoam, AScalarBehindAStep) { check({"d_stepLinearUpwind", "d_stepLimitedLinear"}); }
TEST_P(AgainstOpenFoam, FormsOfFiles) { check({"e_ascii", "e_binary", "e_gzip", "e_dictForms"}); }
TEST_P(AgainstOpenFoam, SchemesForAScalar) { check({"scalar_linear", "scalar_vanLeer", "scalar_limited01"}); }
TEST_P(AgainstOpenFoam, SchemesForSpecies) { check({"species_limited01", "species_vanLeer", "species_many"}); }
TEST_P(AgainstOpenFoam, SteadyAndRelaxed) { check({"scalar_steady", "scalar_steadyControl", "scalar_relaxLinear"}); }
TEST_P(AgainstOpenFoam, TimeSchemesAndFolders) {
  check({"scalar_backward", "scalar_backwardRestart", "species_backward", "scalar_times"});
}
TEST_P(AgainstOpenFoam, WedgesAndSymmetry) { check({"scalar_wedge", "species_wedge", "species_symmetry"}); }
TEST_P(AgainstOpenFoam, TurnedAndThinCyclics) {
  check({"scalar_rotational", "scalar_rotationalLimited", "species_rotational", "scalar_thinCyclic"});
}

INSTANTIATE_TEST_SUITE_P(, AgainstOpenFoam, each_backend, backend_name);

}  // namespace
}  // namespace tailrace::test
