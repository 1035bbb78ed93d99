package driver

import (
	"encoding/json"
	"reflect"
)

// Mask replaces what a generated type holds in an any or as raw JSON.
const Mask = "(untyped)"

// mask overwrites the untyped parts of the addressable v.
func mask(v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // Nullable's fields are unexported.
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(reflect.ValueOf(Mask))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			mask(v.Elem())
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			mask(field)
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() && v.Len() > 0 {
			v.SetBytes([]byte(`"` + Mask + `"`))
			return
		}
		for _, item := range v.Seq2() {
			mask(item)
		}
	case reflect.Map:
		for key, member := range v.Seq2() {
			masked := reflect.New(member.Type()).Elem()
			masked.Set(member)
			mask(masked)
			v.SetMapIndex(key, masked)
		}
	default:
	}
}
