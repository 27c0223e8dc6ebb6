/* Beck for C++17: arrays that release themselves, operators and exceptions. See docs/cpp.md. */
#ifndef BECK_BECK_HPP
#define BECK_BECK_HPP

#include "beck/cpp/array.hpp"
#include "beck/cpp/context.hpp"
#include "beck/cpp/creation.hpp"
#include "beck/cpp/elementwise.hpp"
#include "beck/cpp/error.hpp"
#include "beck/cpp/functions.hpp"
#include "beck/cpp/indexing.hpp"
#include "beck/cpp/kernels.hpp"
#include "beck/cpp/linalg.hpp"
#include "beck/cpp/loops.hpp"
#include "beck/cpp/random.hpp"
#include "beck/cpp/reduce.hpp"
#include "beck/cpp/views.hpp"

#endif
