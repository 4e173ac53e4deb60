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

func ExampleResolve() {
	const path = `Base\Anim_Cooked.cookedanims`
	standIn := names.Unnamed(names.Hash(path), ".cookedanims")
	fmt.Println(standIn)
	fmt.Println(names.Resolve(standIn) == names.Resolve(path))
	// Output:
	// _unnamed/17138494147559456028.cookedanims
	// true
}

func ExampleDepot() {
	const typed = `"Base/Characters//Judy.ENT"`
	fmt.Println(names.Clean(typed))
	fmt.Println(names.Depot(typed))
	// Output:
	// base/characters/judy.ent
	// base\characters\judy.ent
}
