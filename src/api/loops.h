/* What other calls need to know of a bk_while whose callbacks are being traced. */
#pragma once

#include "api/call.h"

/* Fails a draw in a callback whose key's seed does not follow from the loop's state. */
void call_check_key_changes(Call *call, Node *seed);
