package codec

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// maxExact is the size up to which a float64 holds every integer.
const maxExact = 1 << 53

// readInt also reads whole numbers written as 3.0 or 1e3, as does readUint.
func (d *decoder) readInt(v reflect.Value) bool {
	if !startsNumber(d.Peek()) {
		return d.mismatch("an integer")
	}
	n, scale, size := shortDecimal(d.Data[d.Pos:])
	fits := v.Kind() == reflect.Int64 || !v.OverflowInt(n)
	if size > 0 && scale == 0 && fits {
		d.Pos += size
		v.SetInt(n)
		return true
	}
	text, digits := d.readDigits()
	n, err := strconv.ParseInt(digits, 10, v.Type().Bits())
	if err != nil {
		d.report("got %.40s, want an integer that fits %v", text, v.Kind())
		return false
	}
	v.SetInt(n)
	return true
}

func (d *decoder) readUint(v reflect.Value) bool {
	if !startsNumber(d.Peek()) {
		return d.mismatch("an integer")
	}
	text, digits := d.readDigits()
	n, err := strconv.ParseUint(digits, 10, v.Type().Bits())
	if err != nil {
		d.report("got %.40s, want an integer that fits %v", text, v.Kind())
		return false
	}
	v.SetUint(n)
	return true
}

// readDigits returns the next number, and its spelling as a plain integer, if it has one.
func (d *decoder) readDigits() (text []byte, digits string) {
	text = d.Raw()
	if d.imitating {
		return text, string(text) // encoding/json takes no other spelling
	}
	digits, _ = wholeDigits(string(text))
	return text, digits
}

// readFloat reports an integer that float64 rounds, since it would be sent back with other digits.
func (d *decoder) readFloat(v reflect.Value) bool {
	if !startsNumber(d.Peek()) {
		return d.mismatch("a number")
	}
	if n, scale, size := shortDecimal(d.Data[d.Pos:]); size > 0 {
		d.Pos += size
		v.SetFloat(float64(n) / math.Pow10(scale)) // both are exact, so the quotient is rounded correctly
		return true
	}
	text := d.Raw()
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		d.report("got %.40s, want a number that fits float64", text)
		return false
	}
	v.SetFloat(f)
	isLargeInteger := math.Abs(f) >= maxExact && !bytes.ContainsAny(text, ".eE")
	if isLargeInteger && strconv.FormatFloat(f, 'f', 0, 64) != string(text) {
		d.report("float64 rounds the integer %.40s; bind this member to int64 in mcpgen.yaml", text)
	}
	return true
}

// writeFloat writes a whole number with its exact digits, and any other as encoding/json does.
func (e *encoder) writeFloat(f float64) {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		e.fail(fmt.Errorf("JSON has no number %v", f))
	case size >= maxExact:
		// The shortest digits that give this float64 would turn the id 725653563933458432 into ...400.
		e.out = strconv.AppendFloat(e.out, f, 'f', 0, 64)
	case size == 0 || size >= 1e-6:
		e.out = strconv.AppendFloat(e.out, f, 'f', -1, 64)
	default:
		text := strconv.FormatFloat(f, 'e', -1, 64)
		e.out = append(e.out, strings.Replace(text, "e-0", "e-", 1)...)
	}
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func startsNumber(b byte) bool { return b == '-' || isDigit(b) }

// shortDecimal reads the commonest numbers, such as 42 and 19.99, in one pass: the first size bytes
// of data are n / 10^scale. For any other the size is 0, and the scanner and strconv do the work.
func shortDecimal(data []byte) (n int64, scale, size int) {
	const exactDigits = 15
	data = data[:min(len(data), exactDigits+1)]
	n, size = appendDigits(0, data, 0)
	hasLeadingZero := size > 1 && data[0] == '0'
	if size == 0 || size == len(data) || hasLeadingZero {
		return 0, 0, 0
	}
	if data[size] == '.' {
		fractionStart := size + 1
		n, size = appendDigits(n, data, fractionStart)
		scale = size - fractionStart
		if scale == 0 || size == len(data) {
			return 0, 0, 0
		}
	}
	if data[size] == 'e' || data[size] == 'E' {
		return 0, 0, 0
	}
	return n, scale, size
}

// appendDigits adds the digits from data[i] on to the end of n, and returns where they stop.
func appendDigits(n int64, data []byte, i int) (int64, int) {
	for ; i < len(data) && isDigit(data[i]); i++ {
		n = n*10 + int64(data[i]-'0')
	}
	return n, i
}

// wholeDigits respells a JSON number such as 1.5e3 as a plain integer, "1500". It fails for a
// fraction, and for a number too long for any integer type.
func wholeDigits(text string) (string, bool) {
	const maxDigits = len("18446744073709551615")
	unsigned, negative := strings.CutPrefix(text, "-")
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0", true
	}
	zeros := int64(len(whole) - len(digits))
	if hasExponent {
		shift, err := strconv.ParseInt(exponent, 10, 32)
		if err != nil {
			return "", false
		}
		zeros += shift
	}
	digits = strings.TrimLeft(digits, "0")
	if zeros < 0 || zeros > int64(maxDigits-len(digits)) {
		return "", false
	}
	if negative {
		digits = "-" + digits
	}
	return digits + strings.Repeat("0", int(zeros)), true
}
