test('picture', executable('test_picture', 'test_picture.c', dependencies: [internal_dep, cmocka]))
