package names_test

import (
	"fmt"
	"log"
	"strings"

	"xfmount/names"
)

func Example() {
	list := strings.NewReader("base\\anim_cooked.cookedanims\r\n..\\outside.xbm\r\n")
	err := names.ReadList(list, func(path string) {
		if hash := names.Hash(path); names.Safe(path) {
			fmt.Println(hash, path)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 17138494147559456028 base/anim_cooked.cookedanims
}
