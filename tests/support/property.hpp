#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace tailrace::test {

/// Checks a RapidCheck property on the same `cases` inputs every time.
template <class Property>
void check_property(int cases, Property property) {
  rc::detail::TestParams params;
  params.seed = 20261225;
  params.maxSuccess = cases;
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

/// Uniform in [low, high], however early in the run of cases.
inline int pick(int low, int high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)); }

}  // namespace tailrace::test
