/* A finished picture. */
#ifndef GGSD_PICTURE_PICTURE_H
#define GGSD_PICTURE_PICTURE_H

#include "io/formats/text.h"

/* Makes a picture of `out`, whose bytes it takes, unless `status` or the buffer's own tells of a
 * failure. */
ggsd_status picture_finish(ggsd_status status, text_buffer *out, ggsd_picture_kind kind,
                           ggsd_picture **picture);

#endif
