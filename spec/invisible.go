package spec

import "unicode"

// Invisible reports whether a character has no shape, so that a model reads it and a person does not.
func Invisible(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
