package jsonscan

import "math/bits"

// Each function here checks one thing that starts at data[i]. It returns where that ends, or else
// where the fault is, and false.

// skipValue is given the number of objects and arrays around the value.
func skipValue(data []byte, i, depth int) (int, bool) {
	switch byteAt(data, i) {
	case '"':
		return skipString(data, i)
	case '{':
		return skipObject(data, i, depth+1)
	case '[':
		return skipArray(data, i, depth+1)
	case 't':
		return skipLiteral(data, i, "true")
	case 'f':
		return skipLiteral(data, i, "false")
	case 'n':
		return skipLiteral(data, i, "null")
	}
	return skipNumber(data, i)
}

func skipObject(data []byte, i, depth int) (int, bool) {
	if depth > MaxDepth {
		return i, false
	}
	i = SkipSpace(data, i+1)
	if byteAt(data, i) == '}' {
		return i + 1, true
	}
	for byteAt(data, i) == '"' {
		var ok bool
		i, ok = skipString(data, i)
		if !ok {
			return i, false
		}
		i = SkipSpace(data, i)
		if byteAt(data, i) != ':' {
			return i, false
		}
		i, ok = skipValue(data, SkipSpace(data, i+1), depth)
		if !ok {
			return i, false
		}
		i = SkipSpace(data, i)
		if byteAt(data, i) != ',' {
			return skipLiteral(data, i, "}")
		}
		i = SkipSpace(data, i+1)
	}
	return i, false
}

func skipArray(data []byte, i, depth int) (int, bool) {
	if depth > MaxDepth {
		return i, false
	}
	i = SkipSpace(data, i+1)
	if byteAt(data, i) == ']' {
		return i + 1, true
	}
	for {
		var ok bool
		i, ok = skipValue(data, i, depth)
		if !ok {
			return i, false
		}
		i = SkipSpace(data, i)
		if byteAt(data, i) != ',' {
			return skipLiteral(data, i, "]")
		}
		i = SkipSpace(data, i+1)
	}
}

func skipString(data []byte, i int) (int, bool) {
	for i++; i+wordSize <= len(data); i += wordSize {
		if stop := markSpecial(loadWord(data, i)); stop != 0 {
			i += firstMarked(stop)
			if data[i] == '"' {
				return i + 1, true
			}
			break
		}
	}
	return skipEscaped(data, i)
}

func skipLiteral(data []byte, i int, text string) (int, bool) {
	if !hasLiteral(data, i, text) {
		return i, false
	}
	return i + len(text), true
}

func hasLiteral(data []byte, i int, text string) bool {
	return len(data)-i >= len(text) && string(data[i:i+len(text)]) == text
}

func skipNumber(data []byte, i int) (int, bool) {
	if byteAt(data, i) == '-' {
		i++
	}
	ok := true
	if byteAt(data, i) == '0' {
		i++
	} else {
		i, ok = skipDigits(data, i)
	}
	if ok && byteAt(data, i) == '.' {
		i, ok = skipDigits(data, i+1)
	}
	hasExponent := byteAt(data, i) == 'e' || byteAt(data, i) == 'E'
	if !ok || !hasExponent {
		return i, ok
	}
	i++
	if sign := byteAt(data, i); sign == '+' || sign == '-' {
		i++
	}
	return skipDigits(data, i)
}

func skipDigits(data []byte, start int) (int, bool) {
	i := start
	for i < len(data) && data[i]-'0' <= 9 {
		i++
	}
	return i, i > start
}

// skipSpaceRun takes the indentation after a line break a word at a time.
func skipSpaceRun(data []byte, i int) int {
	for i < len(data) {
		switch data[i] {
		case ' ', '\t', '\r':
			i++
		case '\n':
			i++
			if len(data)-i >= wordSize {
				i += bits.TrailingZeros64(loadWord(data, i)^(ones*' ')) / 8
			}
		default:
			return i
		}
	}
	return i
}

// byteAt returns 0 past the end, which no JSON token starts with.
func byteAt(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}
