#ifndef GGSD_CHEMISTRY_KEKULISE_H
#define GGSD_CHEMISTRY_KEKULISE_H

#include "chemistry/molecule.h"

/* Makes each aromatic bond single or double, so that every atom that is `unpaired` gets exactly one
 * double bond and no other atom any. Says whether that could be done. */
ggsd_status kekulise(molecule *whole, const bool *unpaired, bool *done);

#endif
