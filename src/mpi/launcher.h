/* What the program that started this process has left in its environment. */
#pragma once

/* The variable which shows that it started other ranks too, or NULL. */
const char *sign_of_other_ranks(void);
