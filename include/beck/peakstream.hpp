/* The array interface of PeakStream and Chai, in namespace beck::peakstream. See docs/porting.md.
 */
#ifndef BECK_PEAKSTREAM_HPP
#define BECK_PEAKSTREAM_HPP

#include "beck/peakstream/array.hpp"
#include "beck/peakstream/elementwise.hpp"
#include "beck/peakstream/extension.hpp"
#include "beck/peakstream/functions.hpp"
#include "beck/peakstream/opencl.hpp"
#include "beck/peakstream/program.hpp"
#include "beck/peakstream/random.hpp"
#include "beck/peakstream/runtime.hpp"

#endif
