<mediawiki>
  <page><title>Otter</title><ns>0</ns><revision><text>'''Otters''' are carnivorous [[mammal]]s. Most species live by rivers and feed on fish.
== Fur ==
Their dense fur keeps them warm. [[Category:Mammals]]</text></revision></page>
  <page><title>Otters</title><ns>0</ns><redirect title="Otter"/><revision><text>#REDIRECT [[Otter]]</text></revision></page>
  <page><title>Heron</title><ns>0</ns><revision><text>'''Herons''' are long-legged wading [[bird]]s that nest in colonies and prey on frogs.</text></revision></page>
  <page><title>Measles</title><ns>0</ns><revision><text>'''Measles''' is an infectious [[disease]]. Its symptoms are fever, a cough and a rash.</text></revision></page>
  <page><title>Aspirin</title><ns>0</ns><revision><text>'''Aspirin''' is a [[drug]] that doctors prescribe to treat pain and inflammation.</text></revision></page>
  <page><title>Cello</title><ns>0</ns><revision><text>The '''cello''' is a bowed [[string instrument]], played in orchestras and quartets.</text></revision></page>
  <page><title>Chess</title><ns>0</ns><revision><text>'''Chess''' is a [[board game]] in which two players try to checkmate each other.</text></revision></page>
</mediawiki>
