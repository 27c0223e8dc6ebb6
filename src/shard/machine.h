/* How the ranks of one machine share its processors. */
#pragma once

#include "beck/shards.h"

/* Every rank calls it, before any other exchange. This rank's part of the processors, or 0 if no
 * two ranks have one machine or their parts cannot be learnt. */
int share_processors(bk_transport *transport);
